namespace Aoi.Tests;

internal static class Example
{
    public static void Run()
    {
        var client = new Aoi.Client();
        client.Appeared += id => Console.WriteLine($"{id} appears with {(int)client.State(id)["hp"]} hp");

        // Pass each packet as it comes, with the time in seconds. In these two, entity 300 appears and takes a step.
        client.Receive(Convert.FromBase64String("4AEBAQKamZmZmZm5PwICAHoBAmhwewIBAWAA2ASQA2MCMpKF"), 0.0);
        client.Receive(Convert.FromBase64String("AgAA4c6upQ=="), 0.1);

        foreach (double now in new[] { 0.13, 0.16, 0.19 }) // each frame
        {
            client.Advance(now);
            foreach (long id in client.Ids)
            {
                if (client.Position(id) is Aoi.Point at) Console.WriteLine($"draw {id} at {at.X:F3}, {at.Y:F3}");
            }
        }
    }
}
