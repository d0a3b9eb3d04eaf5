/** @param {string} selector @param {ParentNode} [root] @returns {any} */
export const find = (selector, root = document) => root.querySelector(selector);

/** @param {string} template Its selector. @returns {HTMLElement} */
export const copyOf = (template) => find(template).content.firstElementChild.cloneNode(true);

/**
 * Leaves unchanged text alone, because replacing it would lose a selection or a click under way.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
