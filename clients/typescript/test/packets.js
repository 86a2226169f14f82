/** Adds the checksum to the bytes of a packet. */
export function seal(bytes, seed) {
  const sum = bytes.reduce((before, byte) => (before * 256 + byte) % 65521, seed % 65521);
  return Uint8Array.from([...bytes, sum % 256, sum >> 8]);
}
