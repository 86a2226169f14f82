// Reads the numbers and strings of docs/compact.md from a packet.

/** A packet is damaged, missing, repeated or of another version. */
export class PacketError extends Error {
  override name = "PacketError";
}

export function damaged(problem: string): never {
  throw new PacketError(`the packet is damaged: ${problem}`);
}

export function check(holds: boolean, problem: string): asserts holds {
  if (!holds) damaged(problem);
}

/** Each integer has one form, so that `===` and a `Map` work: a number if that is safe, and otherwise a bigint. */
export function narrow(integer: number | bigint): number | bigint {
  return typeof integer === "bigint" && Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

export class Reader {
  private at = 0;
  private readonly view: DataView;

  constructor(private readonly source: Uint8Array) {
    this.view = new DataView(source.buffer, source.byteOffset, source.length);
  }

  hasMore(): boolean {
    return this.at < this.source.length;
  }

  byte(): number {
    return this.view.getUint8(this.take(1));
  }

  f32(): number {
    return this.view.getFloat32(this.take(4), true);
  }

  f64(): number {
    return this.view.getFloat64(this.take(8), true);
  }

  /** A view of the packet, not a copy. */
  bytes(length: number): Uint8Array {
    return this.source.subarray(this.take(length), this.at);
  }

  /** A string if the bytes are UTF-8, and otherwise a copy of them. Mini-programs have no TextDecoder. */
  text(length: number): string | Uint8Array {
    const bytes = this.bytes(length);
    let escaped = "";
    for (const byte of bytes) escaped += (byte < 16 ? "%0" : "%") + byte.toString(16);
    try {
      return decodeURIComponent(escaped);
    } catch {
      return bytes.slice();
    }
  }

  /** A number in at most 6 bytes, the lowest first. */
  fixed(length: number): number {
    let number = 0;
    for (let i = 0, weight = 1; i < length; i++, weight *= 256) number += this.byte() * weight;
    return number;
  }

  uint(): number {
    return this.shortUint() ?? damaged("a count is too long");
  }

  /** It needs BigInt only for an integer beyond 2^48. */
  sint(): number | bigint {
    const start = this.at, short = this.shortUint();
    if (short !== undefined) return short % 2 ? -(short + 1) / 2 : short / 2;
    this.at = start;
    let long = BigInt(0);
    for (let shift = 0, digit = 128; digit >= 128; shift += 7) {
      digit = this.byte();
      check(shift < 63 || digit <= 1, "an integer has more than 64 bits");
      long |= BigInt(digit & 127) << BigInt(shift);
    }
    return narrow((long >> BigInt(1)) ^ -(long & BigInt(1)));
  }

  private shortUint(): number | undefined {
    for (let i = 0, number = 0, weight = 1; i < 7; i++, weight *= 128) {
      const digit = this.byte();
      number += (digit & 127) * weight;
      if (digit < 128) return number;
    }
    return undefined;
  }

  /** Passes some bytes, and returns where they start. */
  private take(length: number): number {
    check(length <= this.source.length - this.at, "it ends too early");
    this.at += length;
    return this.at - length;
  }
}
