#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Aoi
{
    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind { Nil, Boolean, Whole, Real, Text, Table }

    /// <summary>A Lua value from the server. It never changes. Read it by a cast: <c>(int)state["hp"]</c>.</summary>
    public readonly struct Value : IEquatable<Value>
    {
        private static readonly Dictionary<Value, Value> NoEntries = new();

        private readonly long _bits; // a text's is its hash, since a byte or two can name a long key again and again
        private readonly object? _object; // a table's entries, a string, or the bytes of a text that is not UTF-8

        private Value(ValueKind kind, long bits, object? held) => (Kind, _bits, _object) = (kind, bits, held);

        internal Value(Dictionary<Value, Value> entries) : this(ValueKind.Table, 0, entries) { }

        public ValueKind Kind { get; }

        public bool IsNil => Kind == ValueKind.Nil;

        /// <summary>A table's keys and values, in no order. Any other value has none.</summary>
        public IReadOnlyDictionary<Value, Value> Entries => _object as Dictionary<Value, Value> ?? NoEntries;

        /// <summary>Nil if there is no such key, or this is no table. A list starts at 1.</summary>
        public Value this[Value key] => Entries.TryGetValue(key, out Value value) ? value : default;

        private double Real => BitConverter.Int64BitsToDouble(_bits);

        // As in Lua, 2.0 is the same number and the same key as 2.
        private long? Whole => Kind switch
        {
            ValueKind.Whole => _bits,
            ValueKind.Real when Real % 1 == 0 && Real >= long.MinValue && Real < long.MaxValue => (long)Real,
            _ => null,
        };

        public static implicit operator Value(bool value) => new(ValueKind.Boolean, value ? 1 : 0, null);
        public static implicit operator Value(long value) => new(ValueKind.Whole, value, null);
        public static implicit operator Value(double value) =>
            new(ValueKind.Real, BitConverter.DoubleToInt64Bits(value), null);
        public static implicit operator Value(string? value) =>
            value is null ? default : new(ValueKind.Text, value.GetHashCode(), value);

        /// <summary>As in Lua, only nil and false are false.</summary>
        public static explicit operator bool(Value value) => !value.IsNil && value != false;
        public static explicit operator long(Value value) => value.Whole ?? throw value.IsNot("a whole number");
        public static explicit operator int(Value value) => checked((int)(long)value);
        public static explicit operator float(Value value) => (float)(double)value;

        public static explicit operator double(Value value) =>
            value.Kind == ValueKind.Real ? value.Real : value.Whole ?? throw value.IsNot("a number");

        /// <summary>Bytes that are not UTF-8 become U+FFFD. <see cref="ToBytes"/> has them exactly.</summary>
        public static explicit operator string(Value value) =>
            value._object as string ?? Encoding.UTF8.GetString(value.ToBytes());

        public static bool operator ==(Value a, Value b) => a.Equals(b);
        public static bool operator !=(Value a, Value b) => !a.Equals(b);

        /// <summary>A text's bytes, in a new array.</summary>
        public byte[] ToBytes() => _object switch
        {
            string text => Encoding.UTF8.GetBytes(text),
            byte[] bytes => bytes.ToArray(),
            _ => throw IsNot("text"),
        };

        /// <summary>As in Lua, a table is equal only to itself.</summary>
        public bool Equals(Value other) => (_object, other._object) switch
        {
            (byte[] mine, byte[] theirs) => mine.AsSpan().SequenceEqual(theirs),
            (null, null) => Whole is long whole ? whole == other.Whole : Kind == other.Kind && _bits == other._bits,
            _ => Equals(_object, other._object),
        };

        public override bool Equals(object? obj) => obj is Value other && Equals(other);

        public override int GetHashCode() =>
            Kind == ValueKind.Table ? Entries.GetHashCode() : (Whole ?? _bits).GetHashCode();

        public override string ToString() => Kind switch
        {
            ValueKind.Nil => "nil",
            ValueKind.Boolean => (bool)this ? "true" : "false",
            ValueKind.Whole => _bits.ToString(CultureInfo.InvariantCulture),
            ValueKind.Real => Real.ToString("R", CultureInfo.InvariantCulture),
            ValueKind.Text => (string)this,
            _ => "{" + string.Join(", ", Entries.Select(entry => $"{entry.Key} = {entry.Value}")) + "}",
        };

        internal static Value FromBytes(ReadOnlySpan<byte> bytes)
        {
            string text = Encoding.UTF8.GetString(bytes);
            if (!text.Contains('\uFFFD') || bytes.SequenceEqual(Encoding.UTF8.GetBytes(text))) return text;
            byte[] raw = bytes.ToArray();
            return new(ValueKind.Text, raw.Aggregate(0, HashCode.Combine), raw);
        }

        private InvalidCastException IsNot(string wanted) => new($"aoi: the value is not {wanted}: {this}");
    }
}
