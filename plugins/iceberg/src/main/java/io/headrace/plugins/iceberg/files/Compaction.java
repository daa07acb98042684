package io.headrace.plugins.iceberg.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Keeps a table quick to read. Small files of one partition are merged by size, so a row is rewritten a number of times that
 * grows only with the logarithm of the partition's size.
 */
public final class Compaction {
    /** This many data files, or delete files, of about one size are merged. Fewer would rewrite more, and more would slow readers. */
    private static final int MERGED_FILES = 6;

    private static final int MERGED_DELETE_FILES = 3;

    /** Up to this many rows, files count as being of one size. */
    private static final long SMALL_ROWS = 20_000;

    /** A file is rewritten once one row in this many is deleted. */
    private static final int ROWS_PER_DELETED = 5;

    private Compaction() {}

    /** Rewrites up to about two files' worth of data, and returns whether there was anything to do. All changes must be committed. */
    public static boolean rewrite(StoredRows stored) throws IOException {
        LiveFiles files = stored.files;
        if (!files.obstacle.isEmpty()) {
            return false;
        }
        long target = stored.targetBytes();
        long budget = 2 * target;
        for (List<LiveFile> partition : files.all().stream()
                .collect(Collectors.groupingBy(file -> file.partition))
                .values()) {
            // Another writer's files may hold what this one cannot carry over, so they are left alone while they are
            // whole.
            Set<LiveFile> chosen = new LinkedHashSet<>(alike(
                    partition.stream()
                            .filter(file ->
                                    stored.parquet.isOwn(file) && file.data().fileSizeInBytes() < target / 2)
                            .toList(),
                    LiveFile::liveRows,
                    MERGED_FILES));
            partition.stream()
                    .filter(file -> (long) file.deleted.getCardinality() * ROWS_PER_DELETED >= Math.max(1, file.rows))
                    .forEach(chosen::add);
            for (LiveFile file : chosen.stream()
                    .sorted(Comparator.comparing(each -> each.data().location()))
                    .toList()) {
                if (budget > 0) {
                    budget -= file.data().fileSizeInBytes();
                    stored.parquet.scan(file, null, (position, row) -> stored.add(row, file.partition));
                    file.deleteAll();
                }
            }
            stored.finishFiles();
        }
        boolean hasWorked = budget < 2 * target;
        files.deletes.forEach(each -> each.rows().keySet().removeIf(file -> file.liveRows() == 0));
        for (List<LiveFiles.Deletes> partition : files.deletes.stream()
                .filter(each -> !each.rows().isEmpty())
                .collect(Collectors.groupingBy(LiveFiles.Deletes::partition))
                .values()) {
            List<LiveFiles.Deletes> chosen =
                    alike(partition, each -> each.file().recordCount(), MERGED_DELETE_FILES);
            if (!chosen.isEmpty()) {
                files.merge(chosen, stored.parquet);
                hasWorked = true;
            }
        }
        return hasWorked;
    }

    /** The smallest files, up to the first that is over twice the size of all before it, or none if they are too few. */
    private static <T> List<T> alike(List<T> files, ToLongFunction<T> rows, int fewest) {
        List<T> chosen = new ArrayList<>();
        long total = 0;
        for (T file : files.stream().sorted(Comparator.comparingLong(rows)).toList()) {
            if (rows.applyAsLong(file) <= Math.max(SMALL_ROWS, 2 * total) || chosen.size() < fewest) {
                chosen.add(file);
                total += rows.applyAsLong(file);
            }
        }
        boolean isWorthwhile = chosen.size() >= fewest
                && rows.applyAsLong(chosen.get(chosen.size() - 1)) <= Math.max(SMALL_ROWS, total * 2 / 3);
        return isWorthwhile ? chosen : List.of();
    }
}
