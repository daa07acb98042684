package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.core.journal.JournalBound;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.IoErrors;
import io.headrace.server.cases.CaseRunner;
import io.headrace.server.cases.SavedCase;
import io.headrace.server.config.CaseFile;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.FolderReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "test",
        description = "Runs test cases against a config's flows. It needs no server, secret or network.")
final class TestCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "CONFIG", description = "A YAML config file, or a folder of them.")
    private Path config = Path.of("");

    @Parameters(
            index = "1..*",
            paramLabel = "CASES",
            description = "YAML files of cases, or folders of them. Default: the folder tests beside the config.")
    private List<Path> places = new ArrayList<>();

    @Option(names = "--junit", paramLabel = "FILE", description = "Also write the results to this file, as JUnit XML.")
    private @Nullable Path junit;

    @Option(
            names = "--save",
            paramLabel = "SEQ",
            description = "Run no cases. Print the journal's record with this sequence as a case for --flow.")
    private @Nullable String seq;

    @Option(
            names = "--flow",
            paramLabel = "F",
            description = "Only this flow's cases. With --save, the flow to run the record through.")
    private @Nullable String flow;

    @Option(names = "--data", paramLabel = "DIR", description = "With --save: the data folder. Default: the config's.")
    private @Nullable Path data;

    @Override
    public Integer call() throws IOException {
        if (seq == null ? data != null : flow == null || junit != null || !places.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "Write either 'test CONFIG [CASES] [--junit FILE]' or 'test CONFIG --save SEQ --flow F [--data DIR]'.");
        }
        return seq == null ? runCases() : save(seq, requireNonNull(flow));
    }

    private int runCases() throws IOException {
        if (junit != null) {
            Files.deleteIfExists(junit); // An earlier run's report must not stand for one that fails to start.
        }
        CaseRunner runner = new CaseRunner(config);
        ServerConfig loaded = runner.configWith(Map.of());
        Optional.ofNullable(flow).ifPresent(loaded::flow);
        List<CaseRunner.CaseResult> results = new ArrayList<>();
        for (CaseFile file : caseFiles()) {
            for (int i = 0; i < file.cases().size(); i++) {
                String named = file.cases().get(i).flow();
                if (flow == null || named == null || flow.equals(named)) {
                    results.add(print(runner.run(file, i)));
                }
            }
        }
        if (results.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    flow == null
                            ? "The files have no cases. Write one."
                            : "No case is for the flow " + flow + ". Write one, or remove --flow.");
        }
        if (junit != null) {
            JunitReport.write(results, junit);
        }
        long failed =
                results.stream().filter(result -> !result.problems().isEmpty()).count();
        Commands.OUT.println(Terminal.count(results.size(), "case") + ": " + (results.size() - failed) + " passed, "
                + failed + " failed");
        return failed == 0 ? 0 : Commands.FAILURE;
    }

    private List<CaseFile> caseFiles() {
        List<CaseFile> files = new ArrayList<>();
        Path usual = Files.isDirectory(config) ? config.resolve("tests") : config.resolveSibling("tests");
        try {
            for (Path place : places.isEmpty() ? List.of(usual) : places) {
                files.addAll(CaseFile.read(place));
            }
        } catch (IOException e) {
            throw new HeadraceException(ErrorCode.BAD_PARAMETER, "Cannot read the cases: " + IoErrors.describe(e));
        }
        return files;
    }

    private static CaseRunner.CaseResult print(CaseRunner.CaseResult result) {
        Commands.OUT.println(
                result.problems().isEmpty()
                        ? "ok: " + result.name()
                        : "FAILED: " + result.name() + " (" + result.place() + ")");
        result.problems().forEach(problem -> Commands.OUT.println("  " + problem));
        return result;
    }

    /** The case is run as a test would run it, without this shell's variables. Only the data folder may depend on those. */
    private int save(String position, String id) throws IOException {
        if (!position.matches("[1-9]\\d{0,17}")) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "--save takes a sequence, such as 1042. 'headrace replay' prints each record's seq.");
        }
        ServerConfig loaded = ConfigLoader.loadToTest(config, Map.of());
        FolderReader journal = FolderReader.open(
                data != null
                        ? data
                        : ConfigLoader.loadToTest(config, System.getenv()).data());
        List<SavedCase> saved = new ArrayList<>();
        journal.scan(JournalBound.atSeq(Long.parseLong(position)), Long.parseLong(position), (record, epoch) -> {
            saved.add(SavedCase.of(loaded, id, record));
            return false;
        });
        if (saved.isEmpty()) {
            throw new HeadraceException(ErrorCode.NOT_FOUND, "The journal has no record " + position + ".");
        }
        saved.get(0).warnings().forEach(warning -> System.err.println("headrace: " + warning));
        // The first line break ends the last line of a file that this is appended to.
        Commands.OUT.println("\n" + saved.get(0).yaml().stripTrailing());
        return 0;
    }
}
