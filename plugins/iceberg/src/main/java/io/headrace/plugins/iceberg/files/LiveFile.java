package io.headrace.plugins.iceberg.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.kit.Digests;
import java.nio.ByteBuffer;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file of the table, or one that is on its way there. */
final class LiveFile {
    /** One row of a file. */
    record Place(LiveFile file, int row) {}

    final String location;

    /** Names the file in the key index. */
    final long id;

    final Partition partition;

    /** All its deleted rows, and those of them that no delete file lists yet. */
    final RoaringBitmap deleted = new RoaringBitmap();

    RoaringBitmap newlyDeleted = new RoaringBitmap();

    /** Null while the file is being written. */
    @Nullable
    DataFile data;

    int rows;

    /** Whether a snapshot lists the file, and whether that snapshot has been committed. */
    boolean isStaged;

    boolean isCommitted;

    /** Whether the key index has all its rows, so that the file is marked at the next commit. */
    boolean isIndexed;

    /** The first row of each row group, once a read has needed them. */
    int @Nullable [] groupStarts;

    LiveFile(String location, Partition partition) {
        this.location = location;
        this.id = ByteBuffer.wrap(Digests.sha256().digest(location.getBytes(UTF_8)))
                .getLong();
        this.partition = partition;
    }

    DataFile data() {
        return requireNonNull(data);
    }

    int liveRows() {
        return rows - deleted.getCardinality();
    }

    void deleteAll() {
        deleted.add(0L, rows);
        newlyDeleted.add(0L, Math.max(1, rows));
    }

    void delete(int row) {
        deleted.add(row);
        newlyDeleted.add(row);
    }
}
