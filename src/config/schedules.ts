export const NIGHTLY = "0 2 * * *";
export const MANUAL = "manual";
