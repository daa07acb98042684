package io.headrace.core.flow;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.metrics.Metrics;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.source.TableStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where capturing sources and replicas show their tables, and where requests to load a table wait for its source. Safe for any thread. */
public final class TableBoard {
    private static final String REQUESTS = "reload/";
    private static final Logger LOG = LoggerFactory.getLogger(TableBoard.class);

    private final Map<String, Supplier<List<TableStatus>>> sources = new ConcurrentSkipListMap<>();

    /** By flow and target, as {@code flow/target}. */
    private final Map<String, List<TableStatus>> copies = new ConcurrentSkipListMap<>();

    private final FlowJournal journal;

    public TableBoard(FlowJournal journal, Metrics metrics) {
        this.journal = journal;
        metrics.gauge(
                "headrace_tables_diverged",
                "Captured tables and copies that are diverged or stopped.",
                () -> troubles().size());
    }

    public void addSource(String id, Supplier<List<TableStatus>> tables) {
        sources.put(id, tables);
    }

    public void forgetSource(String id) {
        sources.remove(id);
    }

    boolean isCapturing(String source) {
        return sources.containsKey(source);
    }

    void report(String flow, String target, List<TableStatus> tables) {
        List<TableStatus> earlier = requireNonNullElse(copies.put(flow + "/" + target, tables), List.of());
        tables.stream()
                .filter(table -> table.state().needsOperator() && !earlier.contains(table))
                .forEach(table -> LOG.error("Flow '{}': target '{}': {}", flow, target, describe(table)));
    }

    void forgetFlow(String flow) {
        copies.keySet().removeIf(name -> name.startsWith(flow + "/"));
    }

    /** Stores a request for a source. Of two requests for one table, the stronger counts. */
    public synchronized void request(String source, Map<String, TableStatus.Reload> tables) throws IOException {
        Map<String, TableStatus.Reload> all = requests(source);
        tables.forEach((table, kind) -> all.merge(table, kind, BinaryOperator.maxBy(Comparator.naturalOrder())));
        List<Object> stored = new ArrayList<>();
        all.forEach((table, kind) -> stored.add(Documents.object("table", table, "kind", kind.name())));
        journal.put(REQUESTS + source, Documents.object("tables", stored));
    }

    public boolean hasRequests(String source) {
        return journal.document(REQUESTS + source) != null;
    }

    /** Gives a source its requests, and drops them once the source has stored them. */
    public synchronized void handOver(String id, PollingType.Capturing source) throws IOException {
        if (hasRequests(id) && source.reload(requests(id))) {
            journal.remove(REQUESTS + id);
        }
    }

    /** One line for each table or copy that waits for the operator. */
    public List<String> troubles() {
        List<String> lines = new ArrayList<>();
        Set<List<String>> captured = new HashSet<>();
        sources.forEach((id, tables) -> tables.get().forEach(table -> {
            captured.add(List.of(id, table.table()));
            if (table.state().needsOperator()) {
                lines.add("Source '" + id + "': " + describe(table));
            }
        }));
        copies.forEach((id, tables) -> tables.stream()
                .filter(table -> table.state().needsOperator()
                        && (!isCapturing(table.source()) || captured.contains(List.of(table.source(), table.table()))))
                .forEach(table -> lines.add("Target '" + id + "': " + describe(table))));
        return lines;
    }

    /** Each source's tables, with the state of their copies. */
    public List<Map<String, Object>> list() {
        Map<List<String>, Map<String, Object>> copiesOf = new HashMap<>();
        copies.forEach((target, tables) -> tables.forEach(table -> copiesOf.computeIfAbsent(
                        List.of(table.source(), table.table()), unused -> new LinkedHashMap<>())
                .put(target, state(table))));
        List<Map<String, Object>> list = new ArrayList<>();
        for (Supplier<List<TableStatus>> tables : sources.values()) {
            for (TableStatus table : tables.get()) {
                Map<String, Object> entry = Documents.object("source", table.source(), "table", table.table());
                entry.putAll(state(table));
                if (table.state() != TableStatus.State.LOADING
                        && requests(table.source()).containsKey(table.table())) {
                    entry.put("state", TableStatus.State.WAITING.word());
                }
                entry.put("copies", copiesOf.getOrDefault(List.of(table.source(), table.table()), Map.of()));
                list.add(entry);
            }
        }
        return list;
    }

    private Map<String, TableStatus.Reload> requests(String source) {
        Map<String, TableStatus.Reload> requests = new LinkedHashMap<>();
        StoredDocument stored = journal.document(REQUESTS + source);
        if (stored != null) {
            stored.objects("tables")
                    .forEach(each -> requests.put(each.text("table"), TableStatus.Reload.valueOf(each.text("kind"))));
        }
        return requests;
    }

    private static Map<String, Object> state(TableStatus table) {
        Map<String, Object> state = Documents.object("state", table.state().word(), "reason", table.reason());
        state.values().removeIf(""::equals);
        state.putAll(table.figures());
        return state;
    }

    private static String describe(TableStatus table) {
        return table.table() + " is " + table.state().word() + ": " + table.reason();
    }
}
