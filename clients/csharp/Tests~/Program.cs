using Aoi.Tests;

// Run from the repository's root, with the output of record.lua as the input.
Action[] tests =
[
    Vectors.StreamsAreRead,
    Vectors.LinksAreDrawn,
    Replay.DoesWhatTheLuaClientDid,
    Calls.AdvanceAndPositionAllocateNothing,
    Calls.ValuesAreCast,
    Calls.WrongArgumentsAreRefused,
    Calls.AFailingHandlerLosesNoChange,
    Package.TheExamplePrintsWhatTheManualSays,
    Package.UnitySeesAMetaFileForEachAsset,
];

int failures = 0;
foreach (Action test in tests)
{
    try
    {
        test();
        Console.WriteLine($"ok      {test.Method.Name}");
    }
    catch (Exception problem)
    {
        failures++;
        Console.WriteLine($"FAILED  {test.Method.Name}\n{problem}");
    }
}
return failures == 0 ? 0 : 1;
