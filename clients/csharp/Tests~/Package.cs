using System.Text.RegularExpressions;

namespace Aoi.Tests;

/// <summary>The manual, and the folder as Unity's package manager reads it.</summary>
internal static class Package
{
    public static void TheExamplePrintsWhatTheManualSays()
    {
        Match example = Regex.Match(File.ReadAllText("docs/csharp.md"),
            "```csharp\n(.+?)```\\s+```text\n(.+?)```", RegexOptions.Singleline);
        string source = Regex.Replace(File.ReadAllText("clients/csharp/Tests~/Example.cs"), "(?m)^ {8}", "");
        Assert.That(source.Contains($"{{\n{example.Groups[1]}    }}"),
            "the manual's example is not that of Example.cs");

        (TextWriter console, StringWriter printed) = (Console.Out, new StringWriter());
        Console.SetOut(printed);
        try
        {
            Example.Run();
        }
        finally
        {
            Console.SetOut(console);
        }
        Assert.Equal(example.Groups[2].Value, printed.ToString());
    }

    // Unity cannot write into a package from git, so it skips each file that has no .meta file.
    public static void UnitySeesAMetaFileForEachAsset()
    {
        ILookup<bool, string> paths = SeenByUnity("clients/csharp").Order()
            .ToLookup(path => Path.GetExtension(path) == ".meta");
        Assert.Equal(string.Join(' ', paths[false].Select(path => path + ".meta").Order()),
            string.Join(' ', paths[true]));
        string[] guids = [.. paths[true]
            .Select(path => Regex.Match(File.ReadAllText(path), "(?m)^guid: [0-9a-f]{32}$").Value)];
        Assert.That(!guids.Contains("") && guids.Distinct().Count() == guids.Length,
            "each .meta file needs a guid of its own");
    }

    private static IEnumerable<string> SeenByUnity(string folder) => Directory.EnumerateFileSystemEntries(folder)
        .Where(path => !Path.GetFileName(path).StartsWith('.') && !path.EndsWith('~'))
        .SelectMany(path => Directory.Exists(path) ? SeenByUnity(path).Append(path) : [path]);
}
