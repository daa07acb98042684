package io.headrace.plugins.iceberg;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeapShare;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.iceberg.catalog.FileLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** A target's tables: finds and creates them, bounds what they hold in the heap, and commits them. For one thread at a time. */
final class LakeTables {
    /** Pending rows of all tables together. More would net more changes and make fewer small files. */
    private static final long MAX_PENDING_BYTES = Math.min(64 << 20, HeapShare.part(12));

    /** Suits a table with a commit every few seconds, whose metadata would otherwise grow by megabytes a day. */
    private static final Map<String, String> NEW_TABLE_PROPERTIES = Map.of(
            TableProperties.FORMAT_VERSION, "2",
            TableProperties.PARQUET_COMPRESSION, "zstd",
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Long.toString(128 << 20),
            TableProperties.MAX_SNAPSHOT_AGE_MS,
                    Long.toString(Duration.ofHours(1).toMillis()),
            TableProperties.MANIFEST_MIN_MERGE_COUNT, "4",
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10");

    final TableRegistry registry;

    private final LakeSession session;
    private final FileLog log;
    private final Map<TableName, Optional<LakeTable>> loaded = new LinkedHashMap<>();
    private final Map<LakeTable, SnapshotExpiry> expiries = new HashMap<>();
    private final Map<LakeTable, Long> expiryMillis = new HashMap<>();

    /** The files that an earlier run listed, and whose table has not been looked at since. */
    private final Set<String> inDoubt = new HashSet<>();

    private long nextExpiryMillis = Long.MAX_VALUE;
    private long addedBytes;

    LakeTables(LakeSession session) {
        this.session = session;
        this.registry = new TableRegistry(session.context);
        this.log = new FileLog(session.context.cacheFolder());
    }

    /** The position that all tables have reached. If a table is ahead of the whole journal, it is that table's, which the engine refuses. */
    @Nullable
    Progress position() throws IOException {
        Progress committed = session.context.committed();
        session.generation = committed == null ? 1 : committed.generation();
        for (LakeTable table : all()) {
            Progress own = table.state.progress;
            if (own != null && own.generation() >= session.generation && isForeign(own)) {
                return own;
            }
        }
        return committed;
    }

    void recover() throws IOException {
        inDoubt.addAll(log.open());
        session.lake.catalog();
        for (LakeTable table : all()) {
            removeLeftovers(table);
            planExpiry(table);
        }
        report();
    }

    /** The tables that the target has written and that still exist. */
    List<LakeTable> all() throws IOException {
        return existing(registry.tables());
    }

    List<LakeTable> of(Origin origin) throws IOException {
        return existing(registry.tablesOf(origin));
    }

    /** Finds a table that is only to be read. */
    @Nullable
    LakeTable look(TableName name) throws IOException {
        if (!loaded.containsKey(name)) {
            loaded.put(
                    name,
                    Optional.ofNullable(session.lake.load(Addressing.requireValid(name)))
                            .map(table -> new LakeTable(session, name, table)));
        }
        return loaded.get(name).orElse(null);
    }

    /** Finds a table that is to be written. */
    @Nullable
    LakeTable find(TableName name) throws IOException {
        Optional<LakeTable> known = loaded.get(name);
        if (known != null) {
            return known.orElse(null);
        }
        LakeTable table = look(name);
        if (table == null) {
            return null;
        }
        Progress own = table.state.progress;
        if (own != null && (own.generation() > session.generation || isForeign(own))) {
            if (session.generation == 1) {
                loaded.remove(name);
                throw new RecordFault(
                                "TABLE_AHEAD",
                                "The table %s has records up to sequence %d of a history that this journal does not have. If the journal was wiped or restored, choose where to go on with 'headrace flow rewind %s --to POS'. If another server writes the table, give this flow another id."
                                        .formatted(name, own.seq(), session.context.flowId()))
                        .stopping();
            }
            table.state.forgetHistory();
        }
        registry.add(name, table.state.copies.keySet());
        removeLeftovers(table);
        return table;
    }

    LakeTable create(TableName name, Schema schema) throws IOException {
        Map<String, String> properties = new HashMap<>(NEW_TABLE_PROPERTIES);
        properties.putAll(session.config.tableProperties());
        Table created = session.lake.create(name, schema, properties);
        LakeTable table = new LakeTable(session, name, created);
        loaded.put(name, Optional.of(table));
        registry.add(name, List.of());
        return table;
    }

    /** Finds or makes the entry of a source table in a table whose transaction is open. */
    CopyState claim(LakeTable table, Origin origin, boolean isLoading) throws IOException {
        registry.add(table.name, List.of(origin));
        return new Copies(session, table).claim(origin, isLoading);
    }

    /** Notes that a table's pending rows have grown. If all tables have too many, it writes those of the table that has most. */
    void onGrowth(long bytes) throws IOException {
        addedBytes += bytes;
        while (addedBytes > MAX_PENDING_BYTES) {
            List<LakeTable> changing = changing();
            addedBytes = changing.stream().mapToLong(LakeTable::pendingBytes).sum();
            if (addedBytes > MAX_PENDING_BYTES) {
                Collections.max(changing, Comparator.comparingLong(LakeTable::pendingBytes))
                        .pending()
                        .spill();
            }
        }
    }

    void commit(Progress through) throws IOException {
        List<LakeTable> changed = changing();
        registry.save();
        for (LakeTable table : changed) {
            new Copies(session, table).beforeCommit();
            table.commit(table.hasPassed(through.seq()) ? table.state.progress : through);
        }
        session.context.commit(through);
        session.generation = through.generation();
        registry.dropStops(through);
        for (LakeTable table : session.config.maintain() ? changed : List.<LakeTable>of()) {
            table.compact();
            planExpiry(table);
        }
        expireSnapshots();
        log.reset(inDoubt);
        if (!changed.isEmpty()) {
            report();
        }
    }

    long millisUntilExpiry() {
        return nextExpiryMillis == Long.MAX_VALUE
                ? Long.MAX_VALUE
                : Math.max(0, nextExpiryMillis - System.currentTimeMillis());
    }

    boolean isForeign(Progress position) throws IOException {
        return !session.context.holds(position);
    }

    private List<LakeTable> existing(List<TableName> names) throws IOException {
        List<LakeTable> found = new ArrayList<>();
        for (TableName name : names) {
            Optional.ofNullable(look(name)).ifPresent(found::add);
        }
        return found;
    }

    private List<LakeTable> changing() {
        return loaded.values().stream()
                .flatMap(Optional::stream)
                .filter(LakeTable::isChanging)
                .toList();
    }

    /** A commit that the last run had sent may still arrive. The empty commit makes it fail, before its files are removed. */
    private void removeLeftovers(LakeTable table) throws IOException {
        Set<String> listed = inDoubt.stream()
                .filter(file -> file.startsWith(table.table.location() + "/"))
                .collect(Collectors.toSet());
        Set<String> leftovers = listed.isEmpty() ? listed : FileLog.leftovers(listed, table.table);
        if (leftovers.stream()
                .anyMatch(file -> table.table.io().newInputFile(file).exists())) {
            table.begin();
            table.commit(table.state.progress);
            leftovers.forEach(table.table.io()::deleteFile);
        }
        inDoubt.removeAll(listed);
    }

    private void planExpiry(LakeTable table) {
        if (session.config.maintain()) {
            long due = expiries.computeIfAbsent(table, unused -> new SnapshotExpiry(table.table))
                    .dueMillis();
            expiryMillis.put(table, due);
            nextExpiryMillis = Math.min(nextExpiryMillis, due);
        }
    }

    private void expireSnapshots() {
        long now = System.currentTimeMillis();
        if (now >= nextExpiryMillis) {
            expiries.forEach((table, expiry) -> {
                if (requireNonNull(expiryMillis.get(table)) <= now) {
                    expiry.run(now);
                    planExpiry(table);
                }
            });
            nextExpiryMillis = Collections.min(expiryMillis.values());
        }
    }

    private void report() throws IOException {
        session.context.report(all().stream()
                .flatMap(table -> table.state.copies.values().stream())
                .map(CopyState::status)
                .toList());
    }
}
