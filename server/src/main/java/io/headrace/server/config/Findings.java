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
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.Node;

/** Gathers the problems of a config's files, so that they are reported together and in the order of the files. */
final class Findings {
    private record Place(String file, int line) {
        @Override
        public String toString() {
            return file + ":" + line;
        }
    }

    private record Problem(Place place, String text) {}

    private final Set<Problem> problems = new LinkedHashSet<>();
    private final List<String> silenced = new ArrayList<>();
    private final Map<String, Place> places = new HashMap<>();
    private final Place start;

    /** {@code file} gets the problems that have no place of their own. */
    Findings(Path file) {
        this.start = new Place(file.toString(), 1);
    }

    /** Remembers where a key is, for problems that are found once the files are read. */
    void place(String key, Node node) {
        places.put(key, placeOf(node));
    }

    /** The file and line of a key, or of the nearest section around it if it was left out. */
    String where(String key) {
        return placeOf(key).toString();
    }

    void add(Node node, String key, @Nullable String causeAndFix) {
        add(placeOf(node), key, causeAndFix);
    }

    void add(String key, @Nullable String causeAndFix) {
        add(placeOf(key), key, causeAndFix);
    }

    void add(Path file, int line, @Nullable String causeAndFix) {
        add(new Place(file.toString(), line), "", causeAndFix);
    }

    /** Leaves out the problems that hold this text, since they only follow from one that is reported, or do not matter now. */
    void silence(String text) {
        silenced.add(text);
    }

    void throwIfAny() {
        if (!reported().isEmpty()) {
            throw failure();
        }
    }

    ConfigException failure() {
        return new ConfigException(reported());
    }

    private List<String> reported() {
        return problems.stream()
                .sorted(Comparator.comparing(
                        Problem::place, Comparator.comparing(Place::file).thenComparingInt(Place::line)))
                .map(Problem::text)
                .filter(text -> silenced.stream().noneMatch(text::contains))
                .toList();
    }

    private void add(Place place, String key, @Nullable String causeAndFix) {
        problems.add(new Problem(place, place + ": " + (key.isEmpty() ? "" : key + ": ") + causeAndFix));
    }

    private Place placeOf(String key) {
        String placed = key;
        while (!places.containsKey(placed) && placed.contains(".")) {
            placed = placed.substring(0, placed.lastIndexOf('.'));
        }
        return places.getOrDefault(placed, start);
    }

    private Place placeOf(Node node) {
        return node.getStartMark().map(Findings::placeOf).orElse(start);
    }

    private static Place placeOf(Mark mark) {
        return new Place(mark.getName(), mark.getLine() + 1);
    }
}
