package io.headrace.core.state;

import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Checkpoint;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.FlushOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A RocksDB database. It has no write-ahead log, because the journal is that: only a {@link #checkpoint} outlives a crash.
 * Writes are gathered, and reach the database before the next read.
 */
public final class RocksStore implements StateStore, AutoCloseable {
    /** The database has at most two such buffers. A larger one makes fewer files, but is slower to search. */
    private static final long WRITE_BUFFER_BYTES = 16 << 20;

    /** A batch of this size shares the cost of a write, and still fits the processor's cache. */
    private static final int BATCH_BYTES = 256 << 10;

    private static final int BLOOM_BITS_PER_KEY = 10;

    private final Path folder;
    private final BloomFilter filter = new BloomFilter(BLOOM_BITS_PER_KEY);
    private final WriteOptions writing = new WriteOptions().setDisableWAL(true);
    private final WriteBatch batch = new WriteBatch();
    private final Options options;
    private final RocksDB database;
    private byte[] found = new byte[1 << 10];
    private long batchBytes;

    private RocksStore(Path folder) throws RocksDBException {
        this.folder = folder;
        // Uncompressed files are read in place from the system's page cache, so a block cache would only hold them
        // twice.
        this.options = new Options()
                .setCreateIfMissing(true)
                .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL)
                .setStatsDumpPeriodSec(0)
                .setAllowFAllocate(false)
                .setAllowMmapReads(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setWriteBufferSize(WRITE_BUFFER_BYTES)
                .setMemtablePrefixBloomSizeRatio(0.04)
                .setMemtableWholeKeyFiltering(true)
                .setAvoidFlushDuringShutdown(true)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setNoBlockCache(true)
                        .setBlockSize(1 << 10)
                        .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
                        .setFilterPolicy(filter));
        this.database = RocksDB.open(options, folder.toString());
    }

    /**
     * Opens or creates a database.
     *
     * @param libraryFolder where RocksDB's native library is unpacked. Among the temporary files, each crash would leave a copy.
     */
    public static RocksStore open(Path folder, Path libraryFolder) throws IOException {
        try {
            NativeLibraryLoader.getInstance()
                    .loadLibrary(libraryFolder.toAbsolutePath().toString());
            RocksDB.loadLibrary();
            return new RocksStore(folder);
        } catch (RocksDBException e) {
            throw failure(folder, e);
        } catch (UnsatisfiedLinkError e) {
            throw new IOException(
                    "RocksDB cannot be loaded from " + libraryFolder
                            + ". Check that its file system is not mounted noexec: " + e.getMessage(),
                    e);
        }
    }

    @Override
    public boolean get(TextBuffer key, TextBuffer value) {
        try {
            writeBatch();
            // The Bloom filters alone tell most absent keys, in a quarter of the time that a read takes to report one.
            if (!database.keyMayExist(key.array(), 0, key.length(), null)) {
                return false;
            }
            int length = database.get(key.array(), 0, key.length(), found, 0, found.length);
            if (length > found.length) {
                found = database.get(StateStore.copy(key));
            }
            value.append(found, 0, Math.max(0, length));
            return length != RocksDB.NOT_FOUND;
        } catch (RocksDBException e) {
            throw Outage.of(failure(folder, e));
        }
    }

    @Override
    public void put(TextBuffer key, TextBuffer value) {
        try {
            batch.put(StateStore.copy(key), StateStore.copy(value));
            gathered(key.length() + value.length());
        } catch (RocksDBException e) {
            throw Outage.of(failure(folder, e));
        }
    }

    @Override
    public void remove(TextBuffer key) {
        try {
            batch.delete(StateStore.copy(key));
            gathered(key.length());
        } catch (RocksDBException e) {
            throw Outage.of(failure(folder, e));
        }
    }

    @Override
    public void scan(byte[] from, byte[] to, KeyedState.EntryVisitor visitor) {
        TextBuffer key = new TextBuffer();
        TextBuffer value = new TextBuffer();
        try (Slice end = new Slice(to);
                ReadOptions reading = new ReadOptions().setIterateUpperBound(end)) {
            writeBatch();
            try (RocksIterator entries = database.newIterator(reading)) {
                for (entries.seek(from);
                        entries.isValid() && visitor.visit(fill(key, entries.key()), fill(value, entries.value())); ) {
                    entries.next();
                }
                entries.status();
            }
        } catch (RocksDBException e) {
            throw Outage.of(failure(folder, e));
        }
    }

    void removeRange(byte[] from, byte[] to) throws IOException {
        try {
            writeBatch();
            database.deleteRange(writing, from, to);
        } catch (RocksDBException e) {
            throw failure(folder, e);
        }
    }

    /** Makes a durable copy in a new folder. The copy shares the database's files, which never change. */
    public void checkpoint(Path copy) throws IOException {
        try (Checkpoint checkpoint = Checkpoint.create(database)) {
            writeBatch();
            checkpoint.createCheckpoint(copy.toString());
        } catch (RocksDBException e) {
            throw failure(folder, e);
        }
    }

    /** Writes what the database holds in memory to its files. */
    void save() throws IOException {
        try (FlushOptions waiting = new FlushOptions().setWaitForFlush(true)) {
            writeBatch();
            database.flush(waiting);
        } catch (RocksDBException e) {
            throw failure(folder, e);
        }
    }

    long fileBytes() throws IOException {
        return property("rocksdb.live-sst-files-size");
    }

    long estimatedEntries() throws IOException {
        return property("rocksdb.estimate-num-keys");
    }

    @Override
    public void close() {
        CloseHelper.closeAll(database, batch, writing, options, filter);
    }

    private long property(String name) throws IOException {
        try {
            return database.getLongProperty(name);
        } catch (RocksDBException e) {
            throw failure(folder, e);
        }
    }

    private void gathered(int bytes) throws RocksDBException {
        batchBytes += bytes;
        if (batchBytes >= BATCH_BYTES) {
            writeBatch();
        }
    }

    private void writeBatch() throws RocksDBException {
        if (batchBytes > 0) {
            database.write(writing, batch);
            batch.clear();
            batchBytes = 0;
        }
    }

    private static TextBuffer fill(TextBuffer buffer, byte[] bytes) {
        return buffer.clear().append(bytes, 0, bytes.length);
    }

    private static IOException failure(Path folder, RocksDBException cause) {
        return new IOException(
                "the stages' state: " + cause.getMessage() + ". If it is damaged, restore it from a backup, or delete "
                        + folder.getParent() + " to have it rebuilt from the journal.",
                cause);
    }
}
