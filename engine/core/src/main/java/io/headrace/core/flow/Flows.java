package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowStart;
import io.headrace.core.config.Topology;
import io.headrace.core.journal.Erasure;
import io.headrace.core.journal.Holds;
import io.headrace.core.journal.SeqSet;
import io.headrace.core.state.StateFolder;
import io.headrace.core.state.TargetStore;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.RecordView;
import io.headrace.kit.Suggestions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's flows, matched to what the journal remembers. While the journal has a flow that the config lacks, no new
 * flow starts: it may be that flow under another id, and would deliver everything again. Safe for any thread.
 */
public final class Flows {
    private static final Logger LOG = LoggerFactory.getLogger(Flows.class);

    private final Services services;
    private final Map<String, Flow> admitted = new ConcurrentHashMap<>();
    private final Map<String, FlowReport> reports = new ConcurrentHashMap<>();
    private final Map<String, FlowState> orphans = new ConcurrentSkipListMap<>();
    private final FlowGate gate = new FlowGate();
    private final Backlogs backlogs;
    private final ClusterMembers members;
    private volatile @Nullable FlowWatchdog watchdog;
    private final Set<String> takenIds = new HashSet<>();
    private volatile Map<String, FlowConfig> configs = Map.of();
    private long openedAtSeq;
    private volatile boolean serving;
    private volatile boolean shutDown;

    /** Journals where new flows start, so call it before any source is open. */
    public Flows(Map<String, FlowConfig> all, Services services) throws IOException {
        this.services = services;
        this.backlogs = new Backlogs(services, admitted.values());
        this.members = new ClusterMembers(services);
        match(all);
    }

    /**
     * Stops each {@code changed} flow once it has finished its output, and restarts it from there with its new config.
     * New flows start and removed flows end. If a flow is too slow to finish, it stops with that reason and the others
     * keep their old config.
     */
    public synchronized void reload(Map<String, FlowConfig> all, Set<String> changed) throws IOException {
        Map<String, FlowConfig> next = new LinkedHashMap<>(configs);
        next.putAll(members.configs());
        try {
            for (String id : changed) {
                Flow flow = admitted.get(id);
                if (flow != null) {
                    flow.retire();
                    admitted.remove(id);
                    services.tables().forgetFlow(id);
                }
            }
            members.leave(changed);
            next = all;
            changed.stream()
                    .filter(id -> !all.containsKey(id))
                    .forEach(id -> services.metrics().forget("flow", id));
        } finally {
            match(next);
        }
    }

    /** Matches each flow that is not yet admitted to its stored state. Retention sees every flow throughout. */
    private void match(Map<String, FlowConfig> all) throws IOException {
        Map<String, FlowConfig> local = new LinkedHashMap<>(all);
        local.values().removeIf(flow -> flow.from().cluster() != null);
        openedAtSeq = services.history().durableSeq();
        for (String name : services.journal().names(FlowState.PREFIX)) {
            FlowState state = FlowState.from(requireNonNull(services.journal().document(name)));
            takenIds.addAll(state.ids());
            if (!admitted.containsKey(state.id())) {
                orphans.put(state.id(), state);
            }
        }
        local.keySet().stream()
                .filter(id -> !admitted.containsKey(id))
                .forEach(id -> reports.put(
                        id, new FlowReport(id, requireNonNull(local.get(id)).targets(), services.metrics())));
        synchronized (services.history().removal) {
            configs = local;
        }
        reports.keySet().retainAll(local.keySet());
        for (Map.Entry<String, FlowConfig> flow : local.entrySet()) {
            String id = flow.getKey();
            String former = flow.getValue().renamedFrom();
            FlowState state = orphans.remove(id);
            if (state == null && !admitted.containsKey(id) && former != null && orphans.containsKey(former)) {
                state = orphans.remove(former).renamed(id).save(services.journal());
            }
            if (state != null) {
                admit(state);
            }
        }
        if (serving) {
            warnOfOrphans();
        }
        admitNew();
        members.join(all);
    }

    private void warnOfOrphans() {
        orphans.keySet()
                .forEach(id -> LOG.warn(
                        "Flow '{}' has left the config. Put it back, name it in renamedFrom, or run 'headrace flow forget {}'.",
                        id,
                        id));
    }

    public synchronized void serve() {
        if (!serving && !shutDown) {
            warnOfOrphans();
            watchdog = watch();
        }
        serving = true;
        admitted.values().forEach(Flow::serve);
        members.serve();
    }

    /** Drains every flow, each after those that feed it, and may close their windows. Returns whether all got to the end. */
    public boolean drain(boolean closesWindows) {
        warnOfOrphans();
        members.configs()
                .keySet()
                .forEach(id -> LOG.error(
                        "Flow '{}' is a cluster flow, which has no end to run to. Run it without --once.", id));
        boolean all = members.configs().isEmpty();
        try (FlowWatchdog watching = watch()) {
            for (String id : new Topology(configs).order()) {
                Flow flow = admitted.get(id);
                all &= flow != null && !shutDown && flow.drain(closesWindows);
            }
        }
        return all;
    }

    /**
     * Ends the serving flows, each after those that feed it and once it has delivered what the journal holds. Returns whether
     * all got to the end. Cluster flows have no end, and only stop.
     */
    public boolean finish() {
        synchronized (this) {
            serving = false;
        }
        members.shutDown();
        boolean all = true;
        for (String id : new Topology(configs).order()) {
            Flow flow = admitted.get(id);
            boolean isAtEnd = flow != null && flow.stopWhenCaughtUp() && !shutDown && flow.drain(false);
            if (!isAtEnd && !shutDown) {
                LOG.error(
                        "Flow '{}' could not deliver all its records: {}. They wait in the journal for the next run.",
                        id,
                        Optional.ofNullable(reports.get(id))
                                .map(report -> report.document(0, 0))
                                .map(status -> status.getOrDefault("reason", status.get("state")))
                                .orElse("removed"));
            }
            all &= isAtEnd;
        }
        return all;
    }

    /** Has every flow finish its output, and returns whether all did in time. The next start finishes the rest. */
    public boolean shutDown(Duration patience) {
        shutDown = true;
        Optional.ofNullable(watchdog).ifPresent(FlowWatchdog::close);
        admitted.values().forEach(Flow::shutDown);
        members.shutDown();
        long deadline = System.nanoTime() + patience.toNanos();
        return admitted.values().stream()
                        .allMatch(flow -> flow.awaitEnd(Duration.ofNanos(deadline - System.nanoTime())))
                && members.awaitEnd(deadline);
    }

    public Flow named(String id) {
        if (members.configs().containsKey(id)) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "Flow '" + id
                            + "' is a cluster flow. The brokers keep its position and its error records, by default in the topic "
                            + Names.errorStream(id) + ". Use their own tools.");
        }
        Flow flow = admitted.get(id);
        FlowReport held = reports.get(id);
        if (flow == null && held != null) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    "Flow '" + id + "' has not started: " + held.document(0, 0).get("reason"));
        }
        if (flow == null) {
            throw unknown(id, configs.keySet());
        }
        return flow;
    }

    /** Drops what the journal remembers of a flow that has left the config. Its output and error records stay. */
    public synchronized void forget(String id) throws IOException {
        FlowState state = orphans.get(id);
        if (state == null) {
            throw configs.containsKey(id)
                    ? new HeadraceException(
                            ErrorCode.FLOW_CONFLICT,
                            "Flow '" + id + "' is in the config. Remove it there and reload, or rewind it instead.")
                    : unknown(id, orphans.keySet());
        }
        FlowJournal journal = services.journal();
        for (String prefix : List.of(
                FlowTargetContext.POSITION_PREFIX,
                FlowTargetContext.EVENTS_PREFIX,
                FlowTargetContext.NOTE_PREFIX,
                Skips.PREFIX,
                ExpiredGaps.PREFIX)) {
            for (String name : journal.names(prefix + state.key() + "/")) {
                journal.remove(name);
            }
        }
        journal.remove(ErrorLog.PREFIX + state.key());
        journal.remove(EventLog.PREFIX + state.key());
        StateFolder.of(services.dataFolder(), state.key(), services.disk()).deleteAll();
        IoUtil.delete(TargetStore.folderOf(services.dataFolder(), state.key()).toFile(), true);
        for (String name : List.of(StateHistory.PREFIX + state.key(), Ticker.PREFIX + state.key())) {
            if (journal.document(name) != null) {
                journal.remove(name);
            }
        }
        journal.remove(FlowState.PREFIX + state.key());
        CrashMarks.forget(services.dataFolder(), state.key());
        orphans.remove(id);
        state.ids().forEach(takenIds::remove);
        admitNew();
    }

    /** Picks out the error records of one flow or source, or of all. Unless {@code all}, only those still open. */
    public Predicate<RecordView> errors(@Nullable String id, boolean all) {
        List<Redrive> flows = admitted.values().stream().map(Flow::errors).toList();
        Redrive named =
                id != null && (admitted.containsKey(id) || members.configs().containsKey(id))
                        ? named(id).errors()
                        : null;
        return record -> {
            String stream = record.stream();
            boolean chosen = named != null
                    ? named.concerns(stream)
                    : id == null ? stream.startsWith(Names.errorStream("")) : stream.equals(Names.errorStream(id));
            return chosen && (all || flows.stream().allMatch(flow -> !flow.concerns(stream) || flow.isOpen(record)));
        };
    }

    /** What retention must ask before it removes records. */
    public Holds holds() {
        return new FlowHolds(services.history(), admitted, orphans.keySet(), () -> configs.keySet());
    }

    /** Stops every flow once it has finished its output, until {@link #goOn}. With {@code settles}, failing targets try once more. */
    public synchronized void stopForErase(boolean settles) throws IOException {
        gate.shut(null);
        admitted.values().forEach(Flow::askToStop);
        HeadraceException tooSlow = null;
        for (Flow flow : admitted.values()) {
            try {
                flow.awaitGate(settles);
            } catch (HeadraceException e) {
                tooSlow = e; // The others must still reach the gate, or they would not go on from it.
            }
        }
        if (tooSlow != null) {
            throw tooSlow;
        }
    }

    /** Lets the flows go on that have no more need of the records in an unfinished erase, or all of them if there is none. */
    public synchronized void goOn(@Nullable Erasure unfinished) {
        if (unfinished == null) {
            gate.open();
        } else {
            gate.shut(unfinished);
        }
        admitted.values().forEach(Flow::passGate);
    }

    /** The targets that may have delivered these records, each with its files that hold them. */
    public List<Map<String, Object>> copiesOf(Map<String, SeqSet> byStream) throws IOException {
        List<Map<String, Object>> copies = new ArrayList<>();
        for (Flow flow : new TreeMap<>(admitted).values()) {
            copies.addAll(flow.copiesOf(byStream));
        }
        return copies;
    }

    /** Takes what an erase is looking for out of the flows' state, or only counts it. Returns one document for each stage that has some. */
    public List<Map<String, Object>> purgeState(StateSpec.Sought sought, boolean isConfirmed) throws IOException {
        List<Map<String, Object>> stages = new ArrayList<>();
        for (Map.Entry<String, Flow> flow : new TreeMap<>(admitted).entrySet()) {
            flow.getValue()
                    .purgeState(sought, isConfirmed)
                    .forEach((stage, entries) ->
                            stages.add(Documents.object("flow", flow.getKey(), "stage", stage, "entries", entries)));
        }
        return stages;
    }

    /** The flows that the journal remembers and the config lacks. */
    public List<String> orphanIds() {
        return List.copyOf(orphans.keySet());
    }

    /** Names the flows that are stalled, or is empty. */
    public String warning() {
        List<String> stalled = status().entrySet().stream()
                .filter(flow -> flow.getValue() instanceof Map<?, ?> state && state.containsKey("reason"))
                .map(Map.Entry::getKey)
                .toList();
        return stalled.isEmpty()
                ? ""
                : "Not delivering: " + String.join(", ", stalled) + ". The reasons are under flows.";
    }

    public Map<String, Object> status() {
        backlogs.refresh();
        return statusAsLastCounted();
    }

    /** Like {@link #status}, without reading the journal. The counts of waiting records may therefore be old. */
    public Map<String, Object> statusAsLastCounted() {
        Map<String, Object> status = new LinkedHashMap<>();
        for (String id : configs.keySet()) {
            Flow flow = admitted.get(id);
            Optional.ofNullable(reports.get(id))
                    .ifPresent(report -> status.put(
                            id,
                            flow != null
                                    ? flow.status()
                                    : report.document(0, services.history().durableSeq())));
        }
        orphans.keySet().forEach(id -> status.putIfAbsent(id, Documents.object("state", "removed")));
        status.putAll(members.status());
        return status;
    }

    private FlowWatchdog watch() {
        FlowWatchdog started = new FlowWatchdog(reports.values(), services.nanoTime());
        started.start();
        return started;
    }

    private void admitNew() throws IOException {
        for (Map.Entry<String, FlowConfig> flow : configs.entrySet()) {
            String id = flow.getKey();
            FlowReport report = requireNonNull(reports.get(id));
            if (admitted.containsKey(id)) {
                continue;
            }
            if (!orphans.isEmpty()) {
                String gone = orphans.keySet().iterator().next();
                report.enter(
                        FlowReport.FlowPhase.STOPPED,
                        "it is new, and flow '%s' has left the config. If this is that flow, add 'renamedFrom: %s'. If not, run 'headrace flow forget %s'."
                                .formatted(gone, gone, gone));
            } else if (takenIds.contains(id)) {
                report.enter(
                        FlowReport.FlowPhase.STOPPED,
                        "a flow that was renamed once had this id, and its output still carries it. Choose another id.");
            } else {
                FlowStart start = flow.getValue()
                        .start()
                        .fixed(openedAtSeq, services.clock().instant());
                FlowState state = new FlowState(List.of(id), start, false, List.of());
                admit(flow.getValue().targets().isEmpty() ? state : state.save(services.journal()));
            }
        }
    }

    private void admit(FlowState state) {
        Flow flow = new Flow(
                requireNonNull(configs.get(state.id())),
                state,
                services,
                requireNonNull(reports.get(state.id())),
                gate,
                backlogs);
        admitted.put(state.id(), flow);
        if (serving && !shutDown) {
            flow.serve();
        }
    }

    private static HeadraceException unknown(String id, Set<String> known) {
        return new HeadraceException(
                ErrorCode.FLOW_UNKNOWN,
                "There is no flow " + Names.quote(id) + ". "
                        + (known.isEmpty() ? "Check the config." : Suggestions.advice(id, known)));
    }
}
