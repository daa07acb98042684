package io.headrace.plugins.iceberg.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The data files and deletes of one branch of a table, with the changes that no snapshot has yet. */
final class LiveFiles {
    /** A position delete file, and the rows that it lists in files that are still live. */
    private record Deletes(DeleteFile file, Map<LiveFile, RoaringBitmap> rows) {}

    /** Why the rows cannot be read, or nothing. Rows can be appended all the same. */
    String obstacle = "";

    private final List<Deletes> deletes = new ArrayList<>();
    private final Map<Long, LiveFile> byId = new LinkedHashMap<>();

    static LiveFiles of(ParquetFiles parquet, @Nullable Snapshot snapshot) throws IOException {
        LiveFiles files = new LiveFiles();
        Table table = parquet.table();
        Map<String, LiveFile> byLocation = new HashMap<>();
        for (ManifestFile manifest : snapshot == null ? List.<ManifestFile>of() : snapshot.dataManifests(table.io())) {
            try (ManifestReader<DataFile> entries = ManifestFiles.read(manifest, table.io(), table.specs())) {
                for (DataFile data : entries) {
                    LiveFile file = new LiveFile(data.location(), partitionOf(data, table));
                    file.data = data.copyWithStats(Set.of(parquet.positionId(), parquet.positionId() + 1));
                    file.rows = Math.toIntExact(data.recordCount());
                    file.isStaged = true;
                    file.isCommitted = true;
                    files.add(file);
                    byLocation.put(file.location, file);
                    files.obstacle =
                            data.format() == FileFormat.PARQUET ? files.obstacle : "files that are not Parquet";
                }
            }
        }
        for (ManifestFile manifest :
                snapshot == null ? List.<ManifestFile>of() : snapshot.deleteManifests(table.io())) {
            try (ManifestReader<DeleteFile> entries =
                    ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                for (DeleteFile entry : entries) {
                    if (entry.content() != FileContent.POSITION_DELETES || entry.format() != FileFormat.PARQUET) {
                        files.obstacle = "deletes that are not position deletes in Parquet";
                        continue;
                    }
                    Map<LiveFile, RoaringBitmap> rows = new HashMap<>();
                    parquet.readDeletes(entry)
                            .forEach((location, positions) -> Optional.ofNullable(byLocation.get(location))
                                    .ifPresent(file -> rows.put(file, positions)));
                    rows.forEach((file, positions) -> file.deleted.or(positions));
                    files.deletes.add(new Deletes(entry.copyWithoutStats(), rows));
                }
            }
        }
        return files;
    }

    void add(LiveFile file) {
        byId.put(file.id, file);
    }

    @Nullable
    LiveFile get(long id) {
        return byId.get(id);
    }

    /** A copy, so that files can be added while it is walked. */
    List<LiveFile> all() {
        return List.copyOf(byId.values());
    }

    /**
     * Writes the new deletes, and gives what has changed since the last call. All files must be finished.
     *
     * @param onDropped is told of each file that has no rows left
     */
    Delta takeDelta(ParquetFiles parquet, Consumer<LiveFile> onDropped) throws IOException {
        Delta delta = new Delta(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

        for (LiveFile file : all()) {
            if (!file.newlyDeleted.isEmpty() && file.liveRows() == 0) {
                byId.remove(file.id);
                onDropped.accept(file);
                if (file.isStaged) {
                    delta.removed().add(file.data());
                } else {
                    parquet.table().io().deleteFile(file.location);
                }
                continue;
            }
            if (!file.isStaged) {
                delta.added().add(file.data());
                file.data = file.data().copyWithStats(Set.of(parquet.positionId(), parquet.positionId() + 1));
                file.isStaged = true;
            }
            if (!file.newlyDeleted.isEmpty()) {
                writeDeletes(file, parquet, delta);
            }
        }
        for (Deletes each : deletes) {
            each.rows.keySet().removeIf(file -> !byId.containsKey(file.id));
            if (each.rows.isEmpty()) {
                delta.removedDeletes().add(each.file);
            }
        }
        deletes.removeIf(each -> each.rows.isEmpty());
        return delta;
    }

    /**
     * Each delete file lists rows of one data file, because Polars reads no other kind. It takes in that file's earlier ones of about
     * its size, so that they stay few.
     */
    private void writeDeletes(LiveFile file, ParquetFiles parquet, Delta delta) throws IOException {
        RoaringBitmap rows = file.newlyDeleted;
        file.newlyDeleted = new RoaringBitmap();
        for (Deletes earlier : deletes.stream()
                .filter(each -> each.rows.size() == 1 && each.rows.containsKey(file))
                .sorted(Comparator.comparingLong(each -> each.file.recordCount()))
                .toList()) {
            if (Compaction.isAlike(earlier.file.recordCount(), rows.getCardinality())) {
                rows.or(earlier.rows.get(file));
                deletes.remove(earlier);
                delta.removedDeletes().add(earlier.file);
            }
        }
        DeleteFile written = parquet.writeDeletes(file, rows);
        deletes.add(new Deletes(written, new HashMap<>(Map.of(file, rows))));
        delta.addedDeletes().add(written);
    }

    private static Partition partitionOf(DataFile file, Table table) {
        return Partition.of(requireNonNull(table.specs().get(file.specId())), file.partition());
    }
}
