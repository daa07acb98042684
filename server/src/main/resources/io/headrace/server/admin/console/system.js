export function system() {}
