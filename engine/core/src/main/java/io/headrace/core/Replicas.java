package io.headrace.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.flow.Audit;
import io.headrace.core.flow.TableBoard;
import io.headrace.core.source.Poller;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.source.TableStatus;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an operator can do with captured tables and their copies. Safe for any thread. */
public final class Replicas {
    /** A table that is loaded, altered or truncated during a comparison is compared again, this many times in all. */
    private static final int ATTEMPTS = 3;

    private static final long LOOK_NANOS = MILLISECONDS.toNanos(100);

    private final Engine engine;
    private final TableBoard board;
    private final Map<String, Map<String, Object>> validations = new ConcurrentHashMap<>();

    Replicas(Engine engine, TableBoard board) {
        this.engine = engine;
        this.board = board;
    }

    public List<Map<String, Object>> list() {
        return board.list();
    }

    /** The latest result of {@link #validate} for each copy since the start, without its example rows. */
    public List<Map<String, Object>> lastValidations() {
        return List.copyOf(validations.values());
    }

    /** Has these tables loaded again, and returns their full names. An empty {@code source} stands for any. */
    public List<String> reload(String source, List<String> names) throws IOException {
        Map<String, Map<String, TableStatus.Reload>> bySource = new LinkedHashMap<>();
        for (String name : names) {
            for (Map<String, Object> table : find(id -> source.isEmpty() || source.equals(id), name)) {
                bySource.computeIfAbsent(String.valueOf(table.get("source")), unused -> new LinkedHashMap<>())
                        .put(String.valueOf(table.get("table")), TableStatus.Reload.REPLACE);
            }
        }
        for (Map.Entry<String, Map<String, TableStatus.Reload>> tables : bySource.entrySet()) {
            board.request(tables.getKey(), tables.getValue());
        }
        return bySource.values().stream()
                .flatMap(tables -> tables.keySet().stream())
                .toList();
    }

    /**
     * Compares a flow's replicas with their sources. With {@code repairs}, it then loads the tables that differ again and
     * compares those once more, so that each has a second result.
     *
     * @param names the tables to compare, or none for all
     */
    public List<Map<String, Object>> validate(
            String flow, List<String> names, Set<String> ignoredColumns, boolean repairs) throws IOException {
        Set<Object> chosen = new HashSet<>();
        names.forEach(
                name -> find(audit(flow).sourceIds()::contains, name).forEach(table -> chosen.add(table.get("table"))));
        List<Map<String, Object>> results =
                compare(flow, table -> names.isEmpty() || chosen.contains(table), ignoredColumns);
        if (results.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "Flow '" + flow
                            + "' has copied none of those tables, so there is nothing to compare. Run it first, or name other tables.");
        }
        List<Map<String, Object>> differing = repairs ? having("differs", results) : List.of();
        for (Map<String, Object> table : differing) {
            board.request(
                    String.valueOf(table.get("source")),
                    Map.of(String.valueOf(table.get("table")), TableStatus.Reload.REPAIR));
        }
        if (!differing.isEmpty()) {
            settle(flow);
            for (Map<String, Object> again : compare(flow, tablesOf(differing)::contains, ignoredColumns)) {
                again.put("afterRepair", true);
                results.add(again);
            }
        }
        for (Map<String, Object> table : list()) {
            if (table.get("reason") instanceof String reason && "stopped".equals(table.get("state"))) {
                having("changing", results).stream()
                        .filter(result -> Stream.of("source", "table")
                                .allMatch(name -> Objects.equals(result.get(name), table.get(name))))
                        .forEach(result -> result.put("reason", reason));
            }
        }
        results.forEach(result -> remember(flow, result));
        return results;
    }

    private void remember(String flow, Map<String, Object> result) {
        Map<String, Object> kept = new LinkedHashMap<>(result);
        kept.remove("examples");
        kept.put("flow", flow);
        kept.put("atMillis", engine.clock.millis());
        validations.put(
                Stream.of("source", "table", "flow", "target", "copy")
                        .map(kept::get)
                        .toList()
                        .toString(),
                kept);
    }

    public List<String> carrySequences(String flow) throws IOException {
        return audit(flow).carrySequences();
    }

    private List<Map<String, Object>> compare(String flow, Predicate<String> isWanted, Set<String> ignoredColumns)
            throws IOException {
        List<Map<String, Object>> results = audit(flow).compare(isWanted, ignoredColumns);
        for (int attempt = 1; attempt < ATTEMPTS && !having("changing", results).isEmpty(); attempt++) {
            Set<Object> again = tablesOf(having("changing", results));
            if (!engine.isServing()) {
                break;
            }
            settle(flow);
            results.removeIf(table -> again.contains(table.get("table")));
            results.addAll(audit(flow).compare(again::contains, ignoredColumns));
        }
        return results;
    }

    /** Waits until no table is being loaded and the flow has delivered all that the journal then has, or cannot. */
    private void settle(String id) throws IOException {
        if (!engine.isServing()) {
            engine.pollers.values().stream()
                    .filter(poller -> poller.audited().isPresent())
                    .forEach(Poller::drain);
            engine.flows().named(id).drain();
            return;
        }
        while (isRunning(id) && engine.warnings().get("sources") == null && isLoading()) {
            LockSupport.parkNanos(LOOK_NANOS);
        }
        long seq = engine.reader().durableSeq();
        while (isRunning(id) && !engine.flows().named(id).hasCommitted(seq)) {
            LockSupport.parkNanos(LOOK_NANOS);
        }
    }

    private boolean isRunning(String flow) {
        return engine.isServing()
                && "running".equals(engine.flows().named(flow).status().get("state"));
    }

    private boolean isLoading() {
        return list().stream().anyMatch(table -> Set.of("waiting", "loading").contains(table.get("state")));
    }

    private Audit audit(String flow) {
        return engine.flows()
                .named(flow)
                .audit(engine.pollers.values().stream()
                        .flatMap(poller -> poller.audited().stream())
                        .toList());
    }

    /** A name may leave out the schema if only one table has it, and {@code *} stands for all tables. */
    private List<Map<String, Object>> find(Predicate<Object> isSource, String name) {
        List<Map<String, Object>> all = list().stream()
                .filter(table -> isSource.test(requireNonNull(table.get("source"))))
                .toList();
        List<Map<String, Object>> found = all.stream()
                .filter(table -> name.equals("*") || ("." + table.get("table")).endsWith("." + name))
                .toList();
        if (found.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    Names.quote(name)
                            + " is not a table that is captured here. 'headrace table list' shows those that are.");
        }
        if (found.size() > 1 && !name.equals("*")) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    Names.quote(name) + " could be "
                            + found.stream()
                                    .map(table -> table.get("table") + " of " + table.get("source"))
                                    .collect(Collectors.joining(" or "))
                            + ". Give its schema, or its source.");
        }
        return found;
    }

    private static List<Map<String, Object>> having(String result, List<Map<String, Object>> results) {
        return results.stream()
                .filter(table -> result.equals(table.get("result")))
                .toList();
    }

    private static Set<Object> tablesOf(List<Map<String, Object>> results) {
        return results.stream().map(table -> requireNonNull(table.get("table"))).collect(Collectors.toSet());
    }
}
