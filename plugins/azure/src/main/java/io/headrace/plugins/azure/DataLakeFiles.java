package io.headrace.plugins.azure;

import com.azure.core.util.Context;
import com.azure.storage.file.datalake.DataLakeFileSystemClient;
import com.azure.storage.file.datalake.models.DataLakeRequestConditions;
import com.azure.storage.file.datalake.models.DataLakeStorageException;
import com.azure.storage.file.datalake.models.ListPathsOptions;
import com.azure.storage.file.datalake.models.PathAccessControl;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.files.RemoteFiles.RemoteFile;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A container with a hierarchical namespace. Directories, owners and moves go through the Data Lake API, and the rest
 * through the Blob API, as in Microsoft's own client.
 */
final class DataLakeFiles implements RemoteFiles {
    private final BlobStore blobs;
    private final DataLakeFileSystemClient lake;
    private final boolean withMetadata;

    DataLakeFiles(BlobContainer where, boolean withMetadata, boolean isTrusted) {
        this.blobs = new BlobStore(where, withMetadata, isTrusted);
        this.lake = where.fileSystem();
        this.withMetadata = withMetadata;
    }

    /** A directory is real here, so one that is missing is a mistake and not an empty prefix. */
    @Override
    public List<RemoteFile> list(String folder, boolean recursive) throws IOException {
        ListPathsOptions options =
                new ListPathsOptions().setRecursive(recursive).setPath(folder.isEmpty() ? null : withoutSlash(folder));
        try {
            return lake.listPaths(options, null).stream()
                    .filter(item -> !item.isDirectory())
                    .map(item -> new RemoteFile(
                            item.getName(),
                            item.getContentLength(),
                            item.getLastModified().toInstant().toEpochMilli(),
                            item.getETag().replace("\"", "")))
                    .toList();
        } catch (DataLakeStorageException e) {
            if ("PathNotFound".equals(e.getErrorCode())) {
                throw new Remote.Trouble("the directory " + folder + " does not exist. Create it, or check path.");
            }
            throw e;
        }
    }

    @Override
    public @Nullable RemoteFile find(String path) {
        return blobs.find(path);
    }

    @Override
    public Map<String, String> download(RemoteFile file, OutputStream out) throws AccessDeniedException {
        Map<String, String> attributes = new LinkedHashMap<>(blobs.download(file, out));
        if (withMetadata) {
            PathAccessControl access = lake.getFileClient(file.path()).getAccessControl();
            attributes.putAll(BrokerMessage.attributes(
                    "owner",
                    access.getOwner(),
                    "group",
                    access.getGroup(),
                    "permissions",
                    access.getPermissions(),
                    "isDirectory",
                    false));
        }
        return attributes;
    }

    @Override
    public void delete(RemoteFile file) {
        blobs.delete(file);
    }

    /** One atomic rename, which keeps the file's owner and permissions. It needs the new directory to exist. */
    @Override
    public void move(RemoteFile file, String to) {
        String directory = to.substring(0, to.lastIndexOf('/') + 1);
        if (!directory.isEmpty()) {
            lake.createDirectoryIfNotExists(withoutSlash(directory));
        }
        try {
            lake.getFileClient(file.path())
                    .renameWithResponse(
                            null,
                            to,
                            new DataLakeRequestConditions().setIfMatch("\"" + file.tag() + "\""),
                            null,
                            null,
                            Context.NONE);
        } catch (DataLakeStorageException e) {
            if (e.getStatusCode() != 412
                    && !"SourcePathNotFound".equals(e.getErrorCode())) { // It has changed, or is gone.
                throw e;
            }
        }
    }

    @Override
    public String urlOf(String path) {
        return blobs.urlOf(path);
    }

    @Override
    public void close() {
        blobs.close();
    }

    private static String withoutSlash(String folder) {
        return folder.substring(0, folder.length() - 1);
    }
}
