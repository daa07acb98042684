package io.headrace.server.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** Gathers a config file's problems, so that they are reported together and in the order of the file. */
final class Findings {
    private record Problem(int line, String text) {}

    private final Path file;
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final List<String> silenced = new ArrayList<>();
    private final Map<String, Integer> lines = new HashMap<>();

    Findings(Path file) {
        this.file = file;
    }

    /** Remembers where a key is, for problems that are found once the file is read. */
    void place(String key, Node node) {
        lines.put(key, lineOf(node));
    }

    void add(Node node, String key, @Nullable String causeAndFix) {
        add(lineOf(node), key, causeAndFix);
    }

    /** Reports at the key, or at the nearest section around it if it was left out. */
    void add(String key, @Nullable String causeAndFix) {
        String placed = key;
        while (!lines.containsKey(placed) && placed.contains(".")) {
            placed = placed.substring(0, placed.lastIndexOf('.'));
        }
        add(lines.getOrDefault(placed, 1), key, causeAndFix);
    }

    void add(int line, String key, @Nullable String causeAndFix) {
        problems.add(new Problem(line, file + ":" + line + ": " + (key.isEmpty() ? "" : key + ": ") + causeAndFix));
    }

    /** Leaves out the problems that hold this text, since they only follow from one that is reported. */
    void silence(String text) {
        silenced.add(text);
    }

    void throwIfAny() {
        if (!problems.isEmpty()) {
            throw failure();
        }
    }

    ConfigException failure() {
        return new ConfigException(problems.stream()
                .sorted(Comparator.comparingInt(Problem::line))
                .map(Problem::text)
                .filter(text -> silenced.stream().noneMatch(text::contains))
                .toList());
    }

    private static int lineOf(Node node) {
        return node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
    }
}
