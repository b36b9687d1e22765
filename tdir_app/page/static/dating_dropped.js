// Runs in the component that shows a dropped photograph: any way back to the queue puts it away.
document.querySelector("#dating-tab").addEventListener("click", ({ target }) => {
  if (props.value && target.closest("[data-put-away], [data-view]")) trigger("clear");
});
