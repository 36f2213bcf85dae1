// What an agent or its programs wrote, in a form that reads as what it is.

// Control characters draw nothing, and those that change direction can make "invoice\u202efdp.sh" read as a PDF.
const DECEIVING = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;

/** @param {string} text */
export function revealed(text) {
  return text.replace(DECEIVING, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
