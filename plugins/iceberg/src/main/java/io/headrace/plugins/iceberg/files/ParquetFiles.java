package io.headrace.plugins.iceberg.files;

import io.headrace.engine.HeapShare;
import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads and writes the files of a table while its schema stays the same.
 *
 * @param writer starts the name of each file that this target writes
 */
public record ParquetFiles(Table table, Columns columns, String writer) {
    /** An open file holds a row group in the heap, and one old row costs the reading of a whole group. */
    static final int ROW_GROUP_BYTES = Math.min(16 << 20, HeapShare.part(32));

    /** Is shown a file's rows in order. */
    @FunctionalInterface
    interface RowVisitor {
        void visit(int position, Row row) throws IOException;
    }

    /** Partition values come from records, so they are kept out of the path. */
    String newLocation(String ending) {
        return table.locationProvider().newDataLocation(writer + "-" + UUID.randomUUID() + ending + ".parquet");
    }

    boolean isOwn(LiveFile file) {
        return file.location.startsWith(writer, file.location.lastIndexOf('/') + 1);
    }

    int positionId() {
        return columns.stored.columns().get(columns.positionIndex).fieldId();
    }

    DataWriter<Row> create(LiveFile file) throws IOException {
        Map<String, String> metrics = new HashMap<>(table.properties());
        for (int id = positionId(); id < positionId() + 2; id++) { // A rewind chooses files by these bounds.
            metrics.put(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + Columns.hiddenName(id), "full");
        }
        return Parquet.writeData(table.io().newOutputFile(file.location))
                .setAll(table.properties())
                .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(ROW_GROUP_BYTES))
                .set(
                        TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + Columns.hiddenName(positionId()),
                        "false")
                .schema(columns.stored)
                .metricsConfig(MetricsConfig.from(metrics, columns.stored, null))
                .createWriterFunc(InternalWriter::createWriter)
                .withSpec(table.specs().get(file.partition.specId()))
                .withPartition(file.partition)
                .build();
    }

    /** Shows the rows that are not deleted. Only the columns at these indexes are read, or all if that is null. */
    void scan(LiveFile file, int @Nullable [] indexes, RowVisitor visitor) throws IOException {
        visit(
                file,
                indexes,
                0,
                file.data().fileSizeInBytes(),
                0,
                RoaringBitmap.flip(file.deleted, 0L, file.rows),
                visitor);
    }

    /** The same, with the deleted rows too. */
    void scanAll(LiveFile file, int[] indexes, RowVisitor visitor) throws IOException {
        visit(file, indexes, 0, file.data().fileSizeInBytes(), 0, RoaringBitmap.bitmapOfRange(0, file.rows), visitor);
    }

    /** Shows these rows, and reads only the row groups that have any of them. */
    void fetch(LiveFile file, RoaringBitmap wanted, RowVisitor visitor) throws IOException {
        List<Long> offsets = file.data().splitOffsets();
        if (offsets == null || offsets.size() < 2) {
            visit(file, null, 0, file.data().fileSizeInBytes(), 0, wanted, visitor);
            return;
        }
        int[] starts = file.groupStarts != null ? file.groupStarts : new int[offsets.size()];
        for (int group = 1; file.groupStarts == null && group < starts.length; group++) {
            try (CloseableIterable<StructLike> rows = open(
                    input(file),
                    new Schema(MetadataColumns.ROW_POSITION),
                    offsets.get(group),
                    file.data().fileSizeInBytes())) {
                starts[group] = rows.iterator().next().get(0, Long.class).intValue();
            }
        }
        file.groupStarts = starts;
        for (int group = 0; group < starts.length; group++) {
            boolean isLast = group == starts.length - 1;
            visit(
                    file,
                    null,
                    offsets.get(group),
                    isLast ? file.data().fileSizeInBytes() : offsets.get(group + 1),
                    starts[group],
                    wanted.selectRange(starts[group], isLast ? file.rows : starts[group + 1]),
                    visitor);
        }
    }

    /** Writes a position delete file for rows of one data file. */
    DeleteFile writeDeletes(LiveFile file, RoaringBitmap rows) throws IOException {
        PositionDeleteWriter<Row> out = Parquet.writeDeletes(table.io().newOutputFile(newLocation("-deletes")))
                .setAll(table.properties())
                .set(
                        TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX
                                + MetadataColumns.DELETE_FILE_POS.name(),
                        "false")
                .metricsConfig(MetricsConfig.forPositionDelete())
                .withSpec(table.specs().get(file.partition.specId()))
                .withPartition(file.partition)
                .buildPositionWriter();
        try (out) {
            PositionDelete<Row> delete = PositionDelete.create();
            rows.forEach((int row) -> out.write(delete.set(file.location, row)));
        }
        return out.toDeleteFile();
    }

    /** The rows that a position delete file lists, by the location of their file. */
    Map<String, RoaringBitmap> readDeletes(DeleteFile file) throws IOException {
        Map<String, RoaringBitmap> found = new HashMap<>();
        try (CloseableIterable<StructLike> rows = open(
                table.io().newInputFile(file.location(), file.fileSizeInBytes()),
                DeleteSchemaUtil.pathPosSchema(),
                0,
                file.fileSizeInBytes())) {
            rows.forEach(row -> found.computeIfAbsent(row.get(0, String.class), unused -> new RoaringBitmap())
                    .add(row.get(1, Long.class).intValue()));
        }
        return found;
    }

    private void visit(
            LiveFile file,
            int @Nullable [] indexes,
            long start,
            long end,
            int firstRow,
            RoaringBitmap wanted,
            RowVisitor visitor)
            throws IOException {
        if (wanted.isEmpty()) {
            return;
        }
        List<Types.NestedField> fields = columns.stored.columns();
        int[] read =
                indexes != null ? indexes : IntStream.range(0, fields.size()).toArray();
        try (CloseableIterable<StructLike> rows = open(
                input(file), new Schema(IntStream.of(read).mapToObj(fields::get).toList()), start, end)) {
            Iterator<StructLike> each = rows.iterator();
            for (int position = firstRow, last = wanted.last(); position <= last; position++) {
                StructLike found = each.next();
                if (wanted.contains(position)) {
                    Row row = columns.blank(false);
                    for (int i = 0; i < read.length; i++) {
                        row.values[read[i]] = found.get(i, Object.class);
                    }
                    visitor.visit(position, row);
                }
            }
        }
    }

    private InputFile input(LiveFile file) {
        return table.io().newInputFile(file.location, file.data().fileSizeInBytes());
    }

    private CloseableIterable<StructLike> open(InputFile file, Schema projection, long start, long end) {
        String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        return Parquet.read(file)
                .project(projection)
                .split(start, end - start)
                .withNameMapping(mapping == null ? null : NameMappingParser.fromJson(mapping))
                .createReaderFunc(type -> InternalReader.create(projection, type))
                .build();
    }
}
