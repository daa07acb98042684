package io.headrace.plugins.iceberg;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The tables that a target has written, and the source tables of each. It is the target's note in the journal. */
final class TableRegistry {
    /**
     * A change that failed after its table had taken a part of its transaction. The flow starts again, and the copy then stops
     * before that transaction.
     */
    record Stop(TableName table, Origin origin, int generation, long fromSeq, long failedSeq, String reason) {
        static Stop from(StoredDocument stored) {
            return new Stop(
                    TableName.from(stored),
                    Origin.from(stored.object("origin")),
                    (int) stored.whole("generation"),
                    stored.whole("fromSeq"),
                    stored.whole("failedSeq"),
                    stored.text("reason"));
        }

        boolean covers(TableName written, Origin from, int flowGeneration, long position) {
            return position >= fromSeq
                    && position <= failedSeq
                    && flowGeneration == generation
                    && written.equals(table)
                    && from.equals(origin);
        }

        Map<String, Object> document() {
            return table.document(
                    "origin",
                    origin.document(),
                    "generation",
                    generation,
                    "fromSeq",
                    fromSeq,
                    "failedSeq",
                    failedSeq,
                    "reason",
                    reason);
        }
    }

    final List<Stop> stops = new ArrayList<>();

    private final Map<TableName, Set<Origin>> origins = new LinkedHashMap<>();
    private final TargetContext context;
    private boolean hasChanged;

    TableRegistry(TargetContext context) {
        this.context = context;
        StoredDocument noted = context.noted();
        if (noted != null) {
            noted.objects("tables")
                    .forEach(table -> origins.put(
                            TableName.from(table),
                            table.objects("origins").stream()
                                    .map(Origin::from)
                                    .collect(Collectors.toCollection(LinkedHashSet::new))));
            noted.objects("stops").stream().map(Stop::from).forEach(stops::add);
        }
    }

    List<TableName> tables() {
        return List.copyOf(origins.keySet());
    }

    List<TableName> tablesOf(Origin origin) {
        return tables().stream().filter(table -> has(table, origin)).toList();
    }

    boolean has(TableName table, Origin origin) {
        return origins.getOrDefault(table, Set.of()).contains(origin);
    }

    void add(TableName table, Collection<Origin> sources) {
        hasChanged |= !origins.containsKey(table);
        hasChanged |=
                origins.computeIfAbsent(table, unused -> new LinkedHashSet<>()).addAll(sources);
    }

    void add(Stop stop) throws IOException {
        stops.add(stop);
        hasChanged = true;
        save();
    }

    /** Forgets the stops that the flow has got past. */
    void dropStops(Progress committed) {
        hasChanged |=
                stops.removeIf(stop -> stop.generation != committed.generation() || stop.failedSeq <= committed.seq());
    }

    void save() throws IOException {
        if (hasChanged) {
            context.note(Documents.object(
                    "tables",
                            origins.entrySet().stream()
                                    .map(table -> table.getKey()
                                            .document(
                                                    "origins",
                                                    table.getValue().stream()
                                                            .map(Origin::document)
                                                            .toList()))
                                    .toList(),
                    "stops", stops.stream().map(Stop::document).toList()));
            hasChanged = false;
        }
    }
}
