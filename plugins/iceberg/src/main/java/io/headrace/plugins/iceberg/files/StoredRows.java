package io.headrace.plugins.iceberg.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.HeapShare;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.TargetContext;
import io.headrace.kit.Io;
import io.headrace.plugins.iceberg.rows.Cells;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Moment;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The rows of one branch of a table that are in files, committed or not. For one thread at a time. */
public final class StoredRows {
    /** What becomes of a row: another row, or nothing. */
    @FunctionalInterface
    public interface Outcome {
        /** Deletes a row without reading it. */
        Outcome REMOVAL = row -> null;

        @Nullable
        Row of(Row row);
    }

    /** Rows are gathered so that each partition's file is taken up once for many of them. */
    private static final long BATCH_BYTES = HeapShare.part(32);

    /** A file's size is checked after this many rows. */
    private static final int ROWS_PER_CHECK = 1024;

    final LiveFiles files;
    ParquetFiles parquet;

    private final OpenFiles open;
    private final Map<Partition, List<Row>> batch = new HashMap<>();
    private long batchBytes;
    private int batchRows;
    private @Nullable Partition lastPartition;
    private List<Row> lastRows = List.of();
    private boolean isPartitioned;
    private PartitionSpec spec;
    private PartitionKey partitionKey;
    private int[] keys = {};
    private String indexVersion = "";
    private @Nullable KeyIndex index;

    public StoredRows(ParquetFiles parquet, @Nullable Snapshot snapshot, OpenFiles open) throws IOException {
        this.files = LiveFiles.of(parquet, snapshot);
        this.open = open;
        this.parquet = parquet;
        this.spec = parquet.table().spec();
        this.isPartitioned = spec.isPartitioned();
        this.partitionKey = new PartitionKey(spec, parquet.columns().stored);
    }

    /** Goes on with another transaction or schema. All files must be finished, and {@link #keyBy} must be called again. */
    public void use(ParquetFiles now) {
        parquet = now;
        spec = now.table().spec();
        isPartitioned = spec.isPartitioned();
        partitionKey = new PartitionKey(spec, now.columns().stored);
        List<Types.NestedField> fields = now.columns().stored.columns();
        if (IntStream.of(keys).anyMatch(key -> key >= fields.size()) || !indexVersion.endsWith(idsOf(keys))) {
            dropIndex();
        }
    }

    public Columns columns() {
        return parquet.columns();
    }

    public long liveRows() {
        return files.all().stream().mapToLong(LiveFile::liveRows).sum();
    }

    /** The rows in this target's own files, deleted or not. The count falls only when files are rewritten or removed. */
    public long ownRows() {
        return files.all().stream()
                .filter(parquet::isOwn)
                .mapToLong(file -> file.rows)
                .sum();
    }

    public boolean hasOnlyOwnFiles() {
        return files.all().stream().allMatch(parquet::isOwn);
    }

    public boolean isIndexed() {
        return index != null;
    }

    /**
     * Has rows found by the columns at these indexes, or by none, and indexes the files that the store lacks.
     *
     * @param epoch changes whenever the stored index may no longer fit the table
     */
    public void keyBy(int[] columns, String epoch, Io.Supplier<TargetContext.Store> store) throws IOException {
        String version = epoch + idsOf(columns);
        if (columns.length == 0 ? index == null : version.equals(indexVersion)) {
            return;
        }
        finishFiles();
        dropIndex();
        if (columns.length > 0) {
            requireReadable();
            KeyIndex opened =
                    new KeyIndex(store.get(), files, parquet.table().uuid().toString(), version);
            for (LiveFile file : files.all()) {
                if (!opened.isMarked(file)) {
                    indexFile(file, columns, opened);
                }
                file.isIndexed = true;
            }
            index = opened;
            keys = columns;
            indexVersion = version;
        }
    }

    LiveFile.@Nullable Place find(RowKey key) {
        return requireNonNull(index).find(key);
    }

    void add(Row row) throws IOException {
        if (isPartitioned) {
            partitionKey.partition(row);
        }
        add(
                row,
                isPartitioned || lastPartition == null || lastPartition.specId() != spec.specId()
                        ? Partition.of(spec, partitionKey)
                        : lastPartition);
    }

    void add(Row row, Partition partition) throws IOException {
        if (!partition.equals(lastPartition)) {
            lastPartition = partition;
            lastRows = batch.computeIfAbsent(partition, unused -> new ArrayList<>());
        }
        lastRows.add(row);
        batchRows++;
        batchBytes += row.heapBytes();
        if (batchBytes >= BATCH_BYTES || (!isPartitioned && lastRows.size() >= ROWS_PER_CHECK)) {
            writeBatch();
        }
    }

    void writeBatch() throws IOException {
        for (Map.Entry<Partition, List<Row>> each : batch.entrySet()) {
            List<Row> rows = each.getValue();
            for (int from = 0; from < rows.size(); from += ROWS_PER_CHECK) {
                write(
                        open.get(
                                files,
                                each.getKey(),
                                parquet,
                                targetBytes(),
                                index == null ? Integer.MAX_VALUE - ROWS_PER_CHECK : Compaction.FULL_ROWS),
                        rows.subList(from, Math.min(rows.size(), from + ROWS_PER_CHECK)));
            }
        }
        batch.clear();
        lastPartition = null;
        batchRows = 0;
        batchBytes = 0;
    }

    /** Whether rows must be sorted into partitions, so that it pays to gather many before writing them. */
    boolean isPartitioned() {
        return isPartitioned;
    }

    long targetBytes() {
        return PropertyUtil.propertyAsLong(
                parquet.table().properties(),
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    }

    public void finishFiles() throws IOException {
        writeBatch();
        open.finishAll(files);
    }

    /** Shows each row, with only the columns at these indexes or, if that is null, with all. */
    public void forEach(int @Nullable [] indexes, Io.Consumer<Row> visitor) throws IOException {
        finishFiles();
        requireReadable();
        for (LiveFile file : files.all()) {
            parquet.scan(file, indexes, (position, row) -> visitor.accept(row));
        }
    }

    /** Whether this target's files have a row from these journal positions, deleted or not. Files in {@code seen} are passed over. */
    public boolean hasWritten(LongPredicate positions, Set<String> seen) throws IOException {
        int position = columns().positionIndex;
        AtomicBoolean isFound = new AtomicBoolean();
        for (LiveFile file : files.all()) {
            if (!isFound.get() && parquet.isOwn(file) && seen.add(file.location)) {
                parquet.scanAll(file, new int[] {position}, (number, row) -> {
                    if (row.values[position] instanceof Long seq && positions.test(seq)) {
                        isFound.set(true);
                    }
                });
            }
        }
        return isFound.get();
    }

    /** Changes rows. {@code chooser} sees only the columns at these indexes, and returns null to leave a row as it is. */
    public void change(int[] indexes, Function<Row, @Nullable Outcome> chooser) throws IOException {
        change(file -> true, indexes, chooser);
    }

    /** The same for the rows that this target has written or ended after a journal position. */
    public void changeAfter(long position, Function<Row, @Nullable Outcome> chooser) throws IOException {
        change(
                file -> parquet.isOwn(file)
                        && Stream.of(0, 1)
                                        .map(offset -> requireNonNullElse(
                                                        file.data().upperBounds(), Map.<Integer, ByteBuffer>of())
                                                .get(parquet.positionId() + offset))
                                        .filter(Objects::nonNull)
                                        .map(bound -> Conversions.<Long>fromByteBuffer(Types.LongType.get(), bound))
                                        .max(Long::compare)
                                        .orElse(Long.MAX_VALUE)
                                > position,
                new int[] {columns().positionIndex, columns().endedIndex},
                chooser);
    }

    /** Removes every row. In a history table, it ends every current version instead. */
    public void clear(Moment when) throws IOException {
        Columns columns = columns();
        if (columns.keepsHistory()) {
            Outcome ending = row -> columns.ended(row, when);
            change(new int[] {columns.validTo}, row -> columns.isCurrent(row) ? ending : null);
        } else {
            finishFiles();
            files.all().forEach(LiveFile::deleteAll);
        }
    }

    public Delta takeDelta() throws IOException {
        finishFiles();
        return files.takeDelta(parquet, file -> Optional.ofNullable(index).ifPresent(marks -> marks.unmark(file)));
    }

    public void onCommit() {
        List<LiveFile> indexed =
                files.all().stream().filter(file -> file.isIndexed).toList();
        Optional.ofNullable(index).ifPresent(marks -> marks.mark(indexed));
        for (LiveFile file : files.all()) {
            file.isCommitted = true;
            file.isIndexed = false;
        }
    }

    private void change(Predicate<LiveFile> mayHaveAny, int[] indexes, Function<Row, @Nullable Outcome> chooser)
            throws IOException {
        finishFiles();
        requireReadable();
        for (LiveFile file : files.all().stream().filter(mayHaveAny).toList()) {
            RoaringBitmap toRead = new RoaringBitmap();
            Deque<Outcome> outcomes = new ArrayDeque<>();
            parquet.scan(file, indexes, (position, row) -> {
                Outcome outcome = chooser.apply(row);
                if (outcome != null) {
                    file.delete(position);
                }
                if (outcome != null && !outcome.equals(Outcome.REMOVAL)) {
                    toRead.add(position);
                    outcomes.add(outcome);
                }
            });
            parquet.fetch(file, toRead, (position, row) -> {
                Row next = outcomes.remove().of(row);
                if (next != null) {
                    add(next);
                }
            });
        }
        writeBatch();
    }

    private void write(OpenFiles.OpenFile out, List<Row> rows) throws IOException {
        open.write(out, rows, rows.size() * (batchBytes / batchRows));
        LiveFile file = out.file();
        file.isIndexed = index != null;
        for (Row row : rows) {

            RowKey key = index != null && columns().isCurrent(row) ? RowKey.of(row, keys, columns()) : null;
            if (key != null) {
                requireNonNull(index).put(key, file, file.rows);
            }
            file.rows++;
        }
    }

    private void indexFile(LiveFile file, int[] key, KeyIndex into) throws IOException {
        Columns columns = columns();
        int[] read = IntStream.concat(IntStream.of(key), IntStream.of(columns.validTo))
                .filter(each -> each >= 0)
                .distinct()
                .toArray();
        parquet.scan(file, read, (position, row) -> {
            RowKey found = columns.isCurrent(row) ? RowKey.of(row, key, columns) : null;
            LiveFile.Place known = found == null ? null : into.find(found);
            if (known != null && !known.equals(new LiveFile.Place(file, position))) {
                throw new RecordFault(
                                "KEY_REPEATED",
                                "The table has two rows with the key "
                                        + Names.quote(IntStream.of(key)
                                                .mapToObj(each -> Cells.spell(columns.type(each), row.values[each]))
                                                .collect(Collectors.joining(", ")))
                                        + ". Delete one of them, or give the target keys that tell them apart.")
                        .stopping();
            }
            if (found != null && known == null) {
                into.put(found, file, position);
            }
        });
    }

    private void dropIndex() {
        index = null;
        keys = new int[0];
        indexVersion = "";
        files.all().forEach(file -> file.isIndexed = false);
    }

    private String idsOf(int[] indexes) {
        return IntStream.of(indexes)
                .mapToObj(each -> columns().stored.columns().get(each).fieldId())
                .toList()
                .toString();
    }

    /** Fails if another program has written to the table in a way that Headrace cannot read. */
    public void requireReadable() {
        if (!files.obstacle.isEmpty()) {
            throw new RecordFault(
                            "TABLE_UNSUPPORTED",
                            "The table has " + files.obstacle
                                    + ". Rewrite its data files with the program that wrote them.")
                    .stopping();
        }
    }
}
