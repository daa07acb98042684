package io.headrace.testkit;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A real disk on which a test can hold syncs up, or fail what targets do. */
public final class GatedDisk extends Disk {
    private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private volatile CompletableFuture<Void> reached = new CompletableFuture<>();

    private int callsUntilFailure;
    private int failuresLeft;
    private int failures;

    /** Told of the name that each rename has just freed. */
    public volatile Consumer<Path> afterRename = from -> {};

    private volatile long freeBytes = Long.MAX_VALUE;

    /** Fails this many of the targets' calls in a row, from the nth one on. */
    public synchronized void failOutputAt(int call, int count) {
        callsUntilFailure = call;
        failuresLeft = count;
    }

    public synchronized int outputFailures() {
        return failures;
    }

    /** Has the file system say that at most this much is free. */
    public void leaveFree(long bytes) {
        freeBytes = bytes;
    }

    @Override
    public long freeBytes(Path folder) {
        return Math.min(freeBytes, super.freeBytes(folder));
    }

    public void stall() {
        reached = new CompletableFuture<>();
        gate = new CompletableFuture<>();
    }

    /** Waits until a sync is being held, which means that its blocks are written. */
    public void awaitStalled() throws Exception {
        reached.get(60, SECONDS);
    }

    public void release() {
        gate.complete(null);
    }

    @Override
    public void sync(FileChannel file, Path path) throws IOException {
        step();
        if (!gate.isDone()) {
            reached.complete(null);
        }
        gate.join();
        super.sync(file, path);
    }

    /** A write that fails is torn. */
    @Override
    public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        int half = bytes.remaining() / 2;
        super.write(file, bytes.slice().limit(half), offset);
        step();
        super.write(file, bytes.position(bytes.position() + half), offset + half);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        step();
        super.syncFolder(folder);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        step();
        super.rename(from, to);
        afterRename.accept(from);
    }

    /** Targets run on flows' threads, and during a rewind on admin's. */
    private synchronized void step() throws IOException {
        if (failuresLeft > 0
                && Thread.currentThread().getName().matches("headrace-(flow|admin).*")
                && --callsUntilFailure <= 0) {
            failuresLeft--;
            failures++;
            throw new IOException("No space left on device");
        }
    }
}
