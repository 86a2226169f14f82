namespace Aoi.Tests;

internal static class Assert
{
    public static void That(bool holds, string problem)
    {
        if (!holds) throw new InvalidOperationException(problem);
    }

    public static void Equal<T>(T expected, T actual) =>
        That(Equals(expected, actual), $"expected {expected}, got {actual}");

    public static bool IsNear(double expected, double actual, double tolerance) =>
        double.IsFinite(expected) && Math.Abs(expected - actual) <= tolerance * Math.Max(1, Math.Abs(expected));

    public static void Throws<T>(Func<object> call) where T : Exception => Throws<T>(() => { call(); });

    public static T Throws<T>(Action call) where T : Exception
    {
        try
        {
            call();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException($"expected {typeof(T).Name}");
    }
}
