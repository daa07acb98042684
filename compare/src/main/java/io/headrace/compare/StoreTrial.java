package io.headrace.compare;

import io.headrace.core.state.RocksStore;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.Txn;

/**
 * The embedded stores that could hold a stage's state, without Headrace's cache. Each runs in a JVM with a 256 MiB heap, reads a
 * random key, writes it, and saves a snapshot after every tenth of the keys. A snapshot must stay readable while the store moves
 * on, so LMDB and MVStore copy their file, while RocksDB links its files.
 */
public final class StoreTrial {
    private static final List<String> NAMES = List.of("RocksDB", "LMDB", "MVStore");

    /** A store that is slower than this allows is measured on fewer keys, which favours it. */
    private static final Duration LONGEST = Duration.ofSeconds(60);

    private static final int KEY_BYTES = 16;
    private static final int VALUE_BYTES = 17;

    private interface TriedStore {
        /** Returns whether the key was new. */
        boolean add(TextBuffer key);

        void snapshot(Path copy) throws IOException;
    }

    private StoreTrial() {}

    static void runEach(Path folder, long keys, Predicate<String> isWanted, Results results) throws IOException {
        List<String> flags = Stream.concat(
                        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                                .filter(flag -> flag.startsWith("--add-")),
                        Stream.of("-Xmx256m"))
                .toList();
        for (String name : NAMES.stream().filter(isWanted).toList()) {
            Path own = folder.resolve("store");
            try (ServerProcess trial = ServerProcess.java(own, flags, StoreTrial.class.getName(), name, "" + keys)) {
                trial.awaitEnd();
                results.add(
                        Measure.STATE_STORES,
                        name,
                        Double.parseDouble(trial.output().replaceFirst("(?s).*rate (\\S+).*", "$1")));
            } finally {
                IoUtil.delete(own.toFile(), true);
            }
        }
    }

    /** Takes a store's name and the number of keys, and prints the keys a second. */
    public static void main(String[] args) throws IOException {
        long keys = Long.parseLong(args[1]);
        TriedStore store = args[0].equals("RocksDB") ? rocks() : args[0].equals("LMDB") ? lmdb() : mvStore();
        TextBuffer key = new TextBuffer();
        Path copy = Path.of("snapshot");
        long started = System.nanoTime();
        long done = 0;
        while (done < keys && System.nanoTime() - started < LONGEST.toNanos()) {
            if (!store.add(key.clear().append(HexFormat.of().toHexDigits(++done * 0x9E3779B97F4A7C15L)))) {
                throw new IOException(args[0] + " has a key that it was never given.");
            }
            if (done % (keys / 10) == 0) {
                store.snapshot(copy);
                IoUtil.delete(copy.toFile(), false);
            }
        }
        System.out.println("rate " + done * 1e9 / (System.nanoTime() - started));
        Runtime.getRuntime().halt(0);
    }

    private static TriedStore rocks() throws IOException {
        RocksStore store = RocksStore.open(Path.of("db"), Path.of("."));
        TextBuffer value = new TextBuffer().append(new byte[VALUE_BYTES], 0, VALUE_BYTES);
        return new TriedStore() {
            @Override
            public boolean add(TextBuffer key) {
                boolean isNew = !store.get(key, value);
                store.put(key, value);
                return isNew;
            }

            @Override
            public void snapshot(Path copy) throws IOException {
                store.checkpoint(copy);
            }
        };
    }

    private static TriedStore lmdb() {
        Env<ByteBuffer> environment =
                Env.create().setMapSize(8L << 30).open(Path.of(".").toFile());
        Dbi<ByteBuffer> table = environment.openDbi("state", DbiFlags.MDB_CREATE);
        ByteBuffer direct = ByteBuffer.allocateDirect(KEY_BYTES);
        ByteBuffer value = ByteBuffer.allocateDirect(VALUE_BYTES);
        return new TriedStore() {
            private Txn<ByteBuffer> transaction = environment.txnWrite();

            @Override
            public boolean add(TextBuffer key) {
                boolean isNew = table.get(
                                transaction,
                                direct.clear().put(key.array(), 0, KEY_BYTES).flip())
                        == null;
                table.put(transaction, direct, value);
                return isNew;
            }

            @Override
            public void snapshot(Path copy) throws IOException {
                transaction.commit();
                transaction.close();
                copy(Path.of("data.mdb"), copy);
                transaction = environment.txnWrite();
            }
        };
    }

    private static TriedStore mvStore() {
        MVStore store = new MVStore.Builder()
                .fileName("state.mv")
                .cacheSize(64)
                .autoCommitBufferSize(8 << 10)
                .open();
        store.setRetentionTime(0);
        MVMap<String, byte[]> table = store.openMap("state");
        return new TriedStore() {
            @Override
            public boolean add(TextBuffer key) {
                return table.putIfAbsent(key.toString(), new byte[VALUE_BYTES]) == null;
            }

            @Override
            public void snapshot(Path copy) throws IOException {
                store.commit();
                copy(Path.of("state.mv"), copy);
            }
        };
    }

    private static void copy(Path file, Path copy) throws IOException {
        try (FileChannel channel = FileChannel.open(Files.copy(file, copy), StandardOpenOption.WRITE)) {
            channel.force(false);
        }
    }
}
