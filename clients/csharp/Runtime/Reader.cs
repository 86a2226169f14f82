#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.IO;

namespace Aoi
{
    /// <summary>Reads the numbers of docs/compact.md from a packet, up to its checksum.</summary>
    internal sealed class Reader
    {
        private readonly byte[] _packet;
        private int _at;

        public Reader(byte[] packet) => _packet = packet;

        public bool HasMore => Left > 0;

        private int Left => _packet.Length - 2 - _at;

        public static InvalidDataException Refusal(string problem) => new("aoi: " + problem);

        public static InvalidDataException Damage(string problem) => Refusal("the packet is damaged: " + problem);

        public static void Check([DoesNotReturnIf(false)] bool holds, string problem)
        {
            if (!holds) throw Damage(problem);
        }

        public ReadOnlySpan<byte> Bytes(long length)
        {
            Check(length <= Left, "it ends too early");
            _at += (int)length;
            return _packet.AsSpan(_at - (int)length, (int)length);
        }

        public byte Byte() => Bytes(1)[0];

        /// <summary>A number in so many bytes, the lowest first.</summary>
        public long Fixed(int length)
        {
            long number = 0;
            for (int i = 0; i < length; i++) number |= (long)Byte() << (8 * i);
            return number;
        }

        public long Uint() => (long)Varint(49, "a count is too long");

        public long Sint()
        {
            ulong zigzag = Varint(64, "an integer has more than 64 bits");
            return (long)(zigzag >> 1) ^ -(long)(zigzag & 1);
        }

        public double F32() => BitConverter.Int32BitsToSingle((int)Fixed(4));

        public double F64() => BitConverter.Int64BitsToDouble(Fixed(8));

        private ulong Varint(int bits, string tooLong)
        {
            ulong number = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte digit = Byte();
                Check(bits - shift > 7 || digit >> (bits - shift) == 0, tooLong);
                number |= (ulong)(digit & 127) << shift;
                if (digit < 128) return number;
            }
        }
    }
}
