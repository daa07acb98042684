package io.headrace.plugins.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.remote.Remote;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;

/** Reads and writes local files and S3 objects, and lists each new one in the {@link FileLog} first. For any thread. */
@SuppressWarnings("serial") // Iceberg's interface is serializable for the sake of Spark.
public final class LakeIO implements FileIO, SupportsStorageCredentials {
    /** The property that names a local folder of the target's own. */
    static final String SCRATCH = "headrace.scratch";

    /** The folder within it where parts wait for their upload. */
    static final String UPLOADS = "uploads";

    private Map<String, String> properties = Map.of();
    private List<StorageCredential> credentials = List.of();
    private @Nullable S3FileIO s3;

    @Override
    public void initialize(Map<String, String> given) {
        properties = given;
    }

    @Override
    public Map<String, String> properties() {
        return properties;
    }

    @Override
    public void setCredentials(List<StorageCredential> vended) {
        credentials = vended;
    }

    @Override
    public List<StorageCredential> credentials() {
        return credentials;
    }

    @Override
    public InputFile newInputFile(String location) {
        return isLocal(location)
                ? new LocalFile(location).toInputFile()
                : s3(location).newInputFile(location);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return isLocal(location) ? newInputFile(location) : s3(location).newInputFile(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        new FileLog(Path.of(requireNonNull(properties.get(SCRATCH)))).add(location);
        return isLocal(location) ? new LocalFile(location) : s3(location).newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        if (isLocal(location)) {
            new LocalFile(location).delete();
        } else {
            s3(location).deleteFile(location);
        }
    }

    @Override
    public synchronized void close() {
        CloseHelper.quietClose(s3);
    }

    private static boolean isLocal(String location) {
        return location.startsWith("/") || location.startsWith("file:");
    }

    private synchronized FileIO s3(String location) {
        if (!location.matches("s3a?://.*")) {
            throw new UncheckedIOException(
                    new Remote.Trouble(location + " is neither a local file nor in S3. Use a warehouse that is."));
        }
        if (s3 == null) {
            s3 = new S3FileIO();
            s3.setCredentials(credentials);
            try {
                s3.initialize(properties);
            } catch (NoSuchMethodError onlyForMetrics) {
                // Its last step asks Hadoop for counters. It does without Hadoop, but not with parquet-floor's
                // stand-in.
            }
        }
        return s3;
    }
}
