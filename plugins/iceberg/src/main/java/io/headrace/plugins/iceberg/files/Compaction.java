package io.headrace.plugins.iceberg.files;

import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a table quick to read. Small files of one partition are merged by size, so a row is rewritten a number of times that
 * grows only with the logarithm of the partition's size.
 */
public final class Compaction {
    /** This many files of about one size are merged. Fewer would rewrite more, and more would slow readers. */
    private static final int MERGED_FILES = 6;

    /** Up to this many rows, files count as being of one size. */
    private static final long SMALL_ROWS = 20_000;

    /** A file is rewritten once one row in this many is deleted. */
    private static final int ROWS_PER_DELETED = 5;

    /** Rewriting this many rows with their index entries takes about ten seconds, during which the flow waits. */
    static final int FULL_ROWS = 2_000_000;

    private Compaction() {}

    /** Rewrites up to about two files' worth of data, and returns whether there was anything to do. All changes must be committed. */
    public static boolean rewrite(StoredRows stored) throws IOException {
        LiveFiles files = stored.files;
        if (!files.obstacle.isEmpty()) {
            return false;
        }
        long target = stored.targetBytes();
        long bytesLeft = 2 * target;
        long rowsLeft = FULL_ROWS;
        for (List<LiveFile> partition : files.all().stream()
                .collect(Collectors.groupingBy(file -> file.partition))
                .values()) {
            // Another writer's files may hold what this one cannot carry over, so they are left alone while they are
            // whole.
            Set<LiveFile> chosen = new LinkedHashSet<>(toMerge(partition.stream()
                    .filter(file -> stored.parquet.isOwn(file)
                            && file.data().fileSizeInBytes() < target / 2
                            && file.rows < FULL_ROWS / 2)));
            partition.stream()
                    .filter(file -> (long) file.deleted.getCardinality() * ROWS_PER_DELETED >= Math.max(1, file.rows))
                    .forEach(chosen::add);
            for (LiveFile file : chosen) {
                if (bytesLeft > 0 && rowsLeft > 0) {
                    bytesLeft -= file.data().fileSizeInBytes();
                    rowsLeft -= file.liveRows();
                    stored.parquet.scan(file, null, (position, row) -> stored.add(row, file.partition));
                    file.deleteAll();
                }
            }
            stored.finishFiles();
        }
        return bytesLeft < 2 * target;
    }

    /** Whether a file is small enough to be merged with others that have {@code total} rows. */
    static boolean isAlike(long rows, long total) {
        return rows <= Math.max(SMALL_ROWS, 2 * total);
    }

    /** The most files, from the smallest on, of which the largest is alike to the others. None if those are too few. */
    private static List<LiveFile> toMerge(Stream<LiveFile> small) {
        List<LiveFile> sorted =
                small.sorted(Comparator.comparingInt(LiveFile::liveRows)).toList();
        int count = 0;
        long total = 0;
        for (int i = 0; i < sorted.size(); total += sorted.get(i++).liveRows()) {
            count = isAlike(sorted.get(i).liveRows(), total) ? i + 1 : count;
        }
        return sorted.subList(0, count >= MERGED_FILES ? count : 0);
    }
}
