// Node's console.assert only prints. Here it throws, and fails the program even if that is caught.
"use strict";

let failed = false;

console.assert = function assert(condition, ...message) {
  if (condition) return;
  failed = true;
  const error = new Error(["console.assert failed", ...message.map(String)].join(": "));
  Error.captureStackTrace(error, assert);
  throw error;
};

process.on("exit", () => {
  if (failed) process.exitCode = 1;
});
