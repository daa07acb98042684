package io.headrace.app.oracle;

import io.headrace.rig.DbServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts the steps that each kind of source accepted, to show that the generator's SQL does something. */
final class Tally {
    private final Map<String, Integer> accepted = new HashMap<>();
    private final Map<String, Integer> rejected = new HashMap<>();
    private final Map<String, Integer> reasons = new TreeMap<>();

    void accepted(DbServer server, Kind kind) {
        accepted.merge(key(server, kind), 1, Integer::sum);
    }

    void rejected(DbServer server, Kind kind, String reason) {
        rejected.merge(key(server, kind), 1, Integer::sum);
        reasons.merge(
                server + ": " + reason.replaceAll("\\(conn=\\d+\\) |(?<= )['\"(].*['\")]|\\d+", ""), 1, Integer::sum);
    }

    /** @param mustBeTried whether a step that never found a table to work on counts too */
    List<String> neverAccepted(boolean mustBeTried) {
        return DbServer.all()
                .flatMap(server -> steps().filter(kind -> kind.existsOn(server)).map(kind -> key(server, kind)))
                .filter(key -> !accepted.containsKey(key) && (mustBeTried || rejected.containsKey(key)))
                .toList();
    }

    String report() {
        StringBuilder text = new StringBuilder("%-22s".formatted("Accepted/tried"));
        DbServer.all().forEach(server -> text.append("%12s".formatted(server)));
        steps().forEach(kind -> {
            text.append("%n%-22s".formatted(kind));
            DbServer.all().forEach(server -> {
                int count = accepted.getOrDefault(key(server, kind), 0);
                int tried = count + rejected.getOrDefault(key(server, kind), 0);
                text.append("%12s".formatted(kind.existsOn(server) ? count + "/" + tried : "-"));
            });
        });
        reasons.forEach((reason, count) -> text.append("%n%5d rejected by %s".formatted(count, reason)));
        return text.toString();
    }

    private static Stream<Kind> steps() {
        return Stream.of(Kind.values()).filter(kind -> kind.weight > 0);
    }

    private static String key(DbServer server, Kind kind) {
        return kind + " on " + server;
    }
}
