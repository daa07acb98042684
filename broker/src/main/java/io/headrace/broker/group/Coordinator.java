package io.headrace.broker.group;

import io.headrace.core.consumer.Groups;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InvalidGroupIdException;

/**
 * Runs each group's work in order, on one of a few threads. A commit blocks its thread until it is on disk, so a partition's next owner
 * always finds what the last one committed. Safe for any thread.
 */
public final class Coordinator implements AutoCloseable {
    /** Work on one group. */
    @FunctionalInterface
    public interface Work<T> {
        CompletionStage<T> on(Group group) throws IOException;
    }

    private static final int THREADS = 8;
    private static final long TICK_MILLIS = 100;

    /** What all groups' members may take of the heap. An ordinary member takes under 2 KiB. */
    private static final long MAX_HEAP_BYTES = 16 << 20;

    private final List<GroupThread> threads =
            Stream.generate(GroupThread::new).limit(THREADS).toList();
    private final AtomicLong heapBytes = new AtomicLong();
    private final Groups stored;

    public Coordinator(Groups stored) {
        this.stored = stored;
    }

    public <T> CompletableFuture<T> run(String name, Work<T> work) {
        if (!Groups.isName(name)) {
            return CompletableFuture.failedFuture(new InvalidGroupIdException(
                    "A group's name has 1 to " + Groups.MAX_NAME_LENGTH + " characters, with no control character."));
        }
        GroupThread thread = threads.get(Math.floorMod(name.hashCode(), THREADS));
        return CompletableFuture.supplyAsync(() -> thread.run(name, work), thread.executor)
                .thenCompose(Function.identity());
    }

    @Override
    public void close() {
        threads.forEach(thread -> thread.executor.shutdown());
    }

    /** A thread, which starts when it first has work, and the groups with members that it alone touches. */
    private final class GroupThread {
        final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
                1, new DefaultThreadFactory("headrace-groups", true), new ThreadPoolExecutor.DiscardPolicy());
        private final Map<String, Group> groups = new HashMap<>();
        private boolean isTickDue;

        <T> CompletionStage<T> run(String name, Work<T> work) {
            Group group = groups.computeIfAbsent(
                    name, unused -> new Group(System::nanoTime, bytes -> heapBytes.get() + bytes <= MAX_HEAP_BYTES));
            long before = group.heapBytes();
            try {
                return work.on(group);
            } catch (IOException e) {
                return CompletableFuture.failedStage(e);
            } finally {
                noteChange(name, group, before);
            }
        }

        private void tick() {
            isTickDue = false;
            Map.copyOf(groups).forEach((name, group) -> {
                long before = group.heapBytes();
                group.tick();
                noteChange(name, group, before);
            });
        }

        private void noteChange(String name, Group group, long bytesBefore) {
            long bytes = group.heapBytes();
            heapBytes.addAndGet(bytes - bytesBefore);
            stored.noteMembers(name, group.size());
            if (bytes == 0) {
                groups.remove(name);
            } else if (!isTickDue) {
                isTickDue = true;
                var unused = executor.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
            }
        }
    }
}
