element.addEventListener("click", ({ target }) => {
  const order = target.closest("[data-order]")?.dataset.order;
  if (order) trigger("sort", { order });
});
