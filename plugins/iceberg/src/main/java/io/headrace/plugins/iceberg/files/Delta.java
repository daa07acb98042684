package io.headrace.plugins.iceberg.files;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;

/** The files that one snapshot adds and removes. */
public record Delta(
        List<DataFile> added, List<DataFile> removed, List<DeleteFile> addedDeletes, List<DeleteFile> removedDeletes) {
    /** Whether the snapshot is right whatever other writers have committed meanwhile. */
    public boolean onlyAppends() {
        return removed.isEmpty() && addedDeletes.isEmpty() && removedDeletes.isEmpty();
    }

    public RowDelta addTo(RowDelta update) {
        added.forEach(update::addRows);
        removed.forEach(update::removeRows);
        addedDeletes.forEach(update::addDeletes);
        removedDeletes.forEach(update::removeDeletes);
        return update;
    }

    public RewriteFiles addTo(RewriteFiles update) {
        added.forEach(update::addFile);
        removed.forEach(update::deleteFile);

        removedDeletes.forEach(update::deleteFile);
        return update;
    }
}
