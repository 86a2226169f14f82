#nullable enable

namespace Aoi
{
    /// <summary>A place in the server's units. In two dimensions, <see cref="Z"/> is 0.</summary>
    public readonly struct Point
    {
        public Point(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double X { get; }
        public double Y { get; }
        public double Z { get; }

        public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Point operator -(Point a, Point b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Point operator *(Point a, double by) => new(a.X * by, a.Y * by, a.Z * by);
        public static Point operator /(Point a, double by) => new(a.X / by, a.Y / by, a.Z / by);

        public override string ToString() => System.FormattableString.Invariant($"({X}, {Y}, {Z})");

        // The default Equals of a struct allocates.
        internal bool IsAt(Point other) => X == other.X && Y == other.Y && Z == other.Z;
    }
}
