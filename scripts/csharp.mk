## The C# client

.PHONY: lint-csharp test-csharp

# No telemetry, no download or certificate on the first run, no ICU, and no server that outlives a build.
# The compiler runs for a few seconds, so optimising its own code again would only take time.
DOTNET := env DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true \
	DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_ADD_GLOBAL_TOOLS_TO_PATH=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
	DOTNET_TC_CallCounting=0 dotnet
CSHARP_TESTS := build/csharp/bin/Tests/release/Tests.dll
CSHARP_SOURCES := $(wildcard $(addprefix clients/csharp/,.editorconfig *.props *.csproj Runtime Runtime/*.cs Tests~/*.cs*))

# The build runs the analyzers, and each warning is an error.
$(CSHARP_TESTS): $(CSHARP_SOURCES)
	@$(NEED) dotnet
	@$(NEED) --or-skip dotnet "building the C# client" $(DOTNET) build clients/csharp/Tests~ --configuration Release \
	  --artifacts-path build/csharp --disable-build-servers -maxcpucount:1 --verbosity quiet
	@test ! -f $@ || touch $@

lint-csharp: $(CSHARP_TESTS) ## the analyzers and dotnet format
	@$(NEED) --or-skip dotnet "the C# client's lint" \
	  $(DOTNET) format whitespace clients/csharp --folder --exclude Build~ --verify-no-changes

test-csharp: $(CSHARP_TESTS) ## compare it with the Lua client; SEED=<n> and ROUNDS=<n> vary the links and the damage
	@$(NEED) lua5.4 busted
	@mkdir -p build
	@$(call run,lua54,lua5.4) clients/csharp/Tests~/record.lua > build/csharp-calls.txt
	@$(NEED) --or-skip dotnet "the C# client's tests" $(DOTNET) $(CSHARP_TESTS) < build/csharp-calls.txt
