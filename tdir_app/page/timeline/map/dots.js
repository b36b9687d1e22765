// Thousands of dots on a canvas. Plotly can do it, but a browser takes seconds to load Plotly.
const RING_WIDTH = 1.3; // in CSS pixels

const VERTEX_SHADER = `
  attribute vec2 pixel;
  attribute vec3 colour;
  attribute float hole;
  uniform vec2 canvas;
  uniform mediump float radius;
  varying vec4 style;
  void main() {
    gl_Position = vec4((pixel / canvas - 0.5) * vec2(2, -2), 0, 1);
    gl_PointSize = 2.0 * radius + 2.0;
    style = vec4(colour, hole);
  }`;

const FRAGMENT_SHADER = `
  precision mediump float;
  uniform float radius;
  varying vec4 style;
  void main() {
    float away = length(gl_PointCoord - 0.5) * (2.0 * radius + 2.0);
    float cover = clamp(min(radius - away, away - style.a) + 0.5, 0.0, 1.0);
    gl_FragColor = vec4(style.rgb, 1) * cover;
  }`;

const ATTRIBUTES = { pixel: 2, colour: 3, hole: 1 }; // and how many numbers each takes

/**
 * `paint(dots, diameter)` fills `canvas` with dots `{ x, y, colour: "#rrggbb", hollow }`, in CSS pixels.
 * `repaint` is called when the browser has lost the picture.
 */
export function dotPainter(canvas, repaint) {
  const gl = canvas.getContext("webgl", { antialias: false, depth: false });
  // A remote desktop may have no WebGL.
  let paintScaled = gl ? webglPainter(gl) : plainPainter(canvas.getContext("2d"));
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault()); // asks for it back
  canvas.addEventListener("webglcontextrestored", () => {
    paintScaled = webglPainter(gl);
    repaint();
  });
  function paint(dots, diameter) {
    const scale = devicePixelRatio;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * scale));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    paintScaled(dots, diameter / 2, scale);
  }
  return { paint, hasWebGL: Boolean(gl) };
}

function webglPainter(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  const stride = Object.values(ATTRIBUTES).reduce((sum, count) => sum + count);
  let offset = 0;
  for (const [name, count] of Object.entries(ATTRIBUTES)) {
    const location = gl.getAttribLocation(program, name);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, count, gl.FLOAT, false, 4 * stride, 4 * offset);
    offset += count;
  }
  const uniforms = { canvas: gl.getUniformLocation(program, "canvas"), radius: gl.getUniformLocation(program, "radius") };

  return (dots, radius, scale) => {
    const numbers = new Float32Array(stride * dots.length);
    dots.forEach(({ x, y, colour, hollow }, n) => {
      const rgb = parseInt(colour.slice(1), 16);
      const channels = [16, 8, 0].map((shift) => ((rgb >> shift) & 255) / 255);
      numbers.set([x * scale, y * scale, ...channels, hollow ? (radius - RING_WIDTH) * scale : -1], stride * n);
    });
    const { width, height } = gl.canvas;
    gl.viewport(0, 0, width, height);
    gl.uniform2f(uniforms.canvas, width, height);
    gl.uniform1f(uniforms.radius, radius * scale);
    gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STREAM_DRAW);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.drawArrays(gl.POINTS, 0, dots.length);
  };
}

function plainPainter(context) {
  return (dots, radius, scale) => {
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.clearRect(0, 0, context.canvas.clientWidth, context.canvas.clientHeight);
    context.lineWidth = RING_WIDTH;
    for (const { x, y, colour, hollow } of dots) {
      context.fillStyle = context.strokeStyle = colour;
      context.beginPath();
      context.arc(x, y, hollow ? radius - RING_WIDTH / 2 : radius, 0, 2 * Math.PI);
      if (hollow) context.stroke();
      else context.fill();
    }
  };
}
