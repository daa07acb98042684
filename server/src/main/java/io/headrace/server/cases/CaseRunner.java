package io.headrace.server.cases;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.json.JsonSpan;
import io.headrace.server.config.CaseFile;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.FlowCase;
import io.headrace.server.config.ServerConfig;
import io.headrace.server.config.YamlJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Runs cases against a config. The config gets only each case's own variables, so that a result is the same on every machine. */
public final class CaseRunner {
    /** How a case went. Each of its problems has a file and a line, and there are none if it has passed. */
    public record CaseResult(Path file, String name, String place, List<String> problems) {}

    private final Path config;
    private final Map<Map<String, String>, ServerConfig> loaded = new HashMap<>();

    public CaseRunner(Path config) {
        this.config = config;
    }

    /** Loads the config once for each set of variables, since loading compiles its scripts. */
    public ServerConfig configWith(Map<String, String> environment) {
        return loaded.computeIfAbsent(environment, variables -> ConfigLoader.loadToTest(config, variables));
    }

    public CaseResult run(CaseFile file, int index) throws IOException {
        FlowCase given = file.cases().get(index);
        Map<String, String> environment = new HashMap<>();
        given.env().forEach((name, text) -> environment.put(name, text.toString()));
        ServerConfig server = configWith(environment);
        List<String> problems = new ArrayList<>();
        BiConsumer<String, String> report = (key, text) -> problems.add(file.where(index, key) + ": " + text);
        try {
            compare(given, CaseRun.of(server, given), report);
        } catch (CaseMistake mistake) {
            report.accept(mistake.key, String.valueOf(mistake.getMessage()));
        }
        return new CaseResult(file.path(), given.name().toString(), file.where(index, ""), problems);
    }

    private static void compare(FlowCase given, CaseRun run, BiConsumer<String, String> report) {
        if (given.expect().isEmpty() && given.errors().isEmpty() && given.events() == null) {
            report.accept(
                    "",
                    "the case expects nothing. If this is right, add it to the case:\n"
                            + YamlJson.toYaml(
                                            SavedCase.withResults(new JsonObject(), run)
                                                    .json(),
                                            4)
                                    .indent(2)
                                    .stripTrailing());
            return;
        }
        given.expect()
                .forEach((target, records) -> compare(
                        "expect." + target,
                        "target '" + target + "': ",
                        "record",
                        records,
                        requireNonNull(run.delivered.get(target)),
                        report));
        compare("errors", "", "error", given.errors(), run.errors, report);
        if (given.events() != null) {
            compare("events", "", "event", given.events(), run.events, report);
        }
    }

    private static void compare(
            String key,
            String prefix,
            String noun,
            List<JsonSpan> expected,
            List<JsonSpan> actual,
            BiConsumer<String, String> report) {
        Differences.between(expected, actual, noun)
                .forEach(each ->
                        report.accept(each.index() < 0 ? key : key + "[" + each.index() + "]", prefix + each.text()));
    }
}
