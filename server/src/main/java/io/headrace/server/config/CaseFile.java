package io.headrace.server.config;

import io.headrace.kit.expression.Scope;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** A YAML file with a list of test cases. It remembers their lines, for the mistakes that show only when a case runs. */
public final class CaseFile {
    private final Path path;
    private final Findings findings;
    private final List<FlowCase> cases = new ArrayList<>();

    private CaseFile(Path path, Function<Findings, Node> parse) {
        this.path = path;
        this.findings = new Findings(path);
        Binder binder =
                new Binder(findings, new Scope(Map.of(), Map.of(), Path.of("")), List.of(), new MissingSecrets(false));
        Node root = parse.apply(findings);
        if (YamlFile.isEmpty(root)
                || (root instanceof MappingNode section && section.getValue().isEmpty())) {
            return;
        }
        if (!(root instanceof SequenceNode list)) {
            findings.add("", "expected a list of cases. Start each with '- name:'.");
            throw findings.failure();
        }
        for (int i = 0; i < list.getValue().size(); i++) {
            Node node = list.getValue().get(i);
            findings.place(keyOf(i), node);
            if (binder.bind(FlowCase.class, node, keyOf(i)) instanceof FlowCase bound) {
                cases.add(bound);
            }
        }
        findings.throwIfAny();
    }

    /** Reads a file, or the YAML files in and below a folder. Throws a {@link ConfigException} with the problems of the first bad one. */
    public static List<CaseFile> read(Path place) throws IOException {
        return filesAt(place).stream()
                .map(file -> new CaseFile(file, findings -> YamlFile.parse(file, findings)))
                .toList();
    }

    /** The first case of a list that is in no file. */
    public static FlowCase parse(String yaml) {
        Path name = Path.of("the saved case");
        return new CaseFile(name, findings -> YamlFile.parse(yaml, name, findings)).cases.get(0);
    }

    public Path path() {
        return path;
    }

    public List<FlowCase> cases() {
        return Collections.unmodifiableList(cases);
    }

    /** The file and line of a case, or of a key within it such as {@code expect.lake[0]}. */
    public String where(int index, String key) {
        return findings.where(keyOf(index) + (key.isEmpty() ? "" : "." + key));
    }

    private static List<Path> filesAt(Path place) throws IOException {
        try (Stream<Path> all = Files.walk(place, FileVisitOption.FOLLOW_LINKS)) {
            return all.filter(file -> !Files.isDirectory(file))
                    .filter(file -> file.equals(place)
                            || place.relativize(file).toString().matches("([^./][^/]*/)*[^./][^/]*\\.ya?ml"))
                    .sorted()
                    .toList();
        }
    }

    private static String keyOf(int index) {
        return "case " + (index + 1);
    }
}
