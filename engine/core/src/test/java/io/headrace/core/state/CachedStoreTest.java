package io.headrace.core.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CachedStoreTest {
    @TempDir
    Path folder;

    /** The cache is so small that it often starts afresh, and some values do not fit it at all. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aCachedDatabaseAgreesWithAMap(int seed) throws IOException {
        Random random = new Random(seed);
        StateStore model = new HeapStore();
        try (RocksStore database = RocksStore.open(folder.resolve("db"), folder);
                CachedStore cached = new CachedStore(database, seed == 1 ? 1 << 20 : 4 << 10)) {
            for (int step = 0; step < 30_000; step++) {
                TextBuffer key = new TextBuffer().append("key-number-" + random.nextInt(seed == 3 ? 20 : 2000));
                int choice = random.nextInt(1000);
                if (choice < 400) {
                    TextBuffer value =
                            new TextBuffer().append(("" + step).repeat(choice < 4 ? 1000 : random.nextInt(6)));
                    List.of(model, cached).forEach(store -> store.put(key, value));
                } else if (choice < 550) {
                    List.of(model, cached).forEach(store -> store.remove(key));
                } else if (choice < 998) {
                    assertThat(read(cached, key)).as("step %d", step).isEqualTo(read(model, key));
                } else {
                    assertThat(entries(cached)).as("step %d", step).isEqualTo(entries(model));
                }
            }
            assertThat(entries(cached)).isEqualTo(entries(model)).isNotEmpty();
        }
    }

    @Test
    void aSweepRemovesWhatHasExpiredAndNothingElse() {
        HeapStore behind = new HeapStore();
        try (CachedStore cached = new CachedStore(behind, 64 << 10)) {
            StageState state = new StageState(cached, 0, new StateSpec(""), null);
            TextBuffer value = new TextBuffer();
            state.put(new TextBuffer().append("lasting"), value);
            for (int now = 0; now < 100_000; now++) {
                state.onInput(now);
                state.put(new TextBuffer().append("k" + now), value, now + 5000);
                if (now % 100 == 0) {
                    state.sweep();
                }
            }
            assertThat(entries(cached)).hasSizeBetween(5001, 15_000);
            assertThat(state.get(new TextBuffer().append("k94999"), value)).isFalse();
            assertThat(state.get(new TextBuffer().append("k95000"), value)).isTrue();
            assertThat(state.get(new TextBuffer().append("lasting"), value)).isTrue();
        }
    }

    private static String read(StateStore store, TextBuffer key) {
        TextBuffer value = new TextBuffer();
        return store.get(key, value) ? value.toString() : "absent";
    }

    private static List<String> entries(StateStore store) {
        List<String> entries = new ArrayList<>();
        store.scan(new byte[0], new byte[] {'z'}, (key, value) -> entries.add(key + "=" + value));
        return entries;
    }

    /** A snapshot moves timers to the store at any moment, which must change nothing about how they fire. */
    @Test
    void timersFireAlikeWhereverTheyAreKept() {
        List<List<String>> runs = new ArrayList<>();
        for (int storedOneIn : new int[] {1, 7, Integer.MAX_VALUE}) {
            Random random = new Random(4);
            Random snapshots = new Random(5);
            StageTimers timers = new StageTimers(new HeapStore(), StageState.prefix(0, StageState.TIMER));
            List<String> fired = new ArrayList<>();
            for (int now = 0; now < 3000; now++) {
                timers.set(new TextBuffer().append("k" + random.nextInt(4)), now + random.nextInt(9));
                timers.cancel(new TextBuffer().append("k" + random.nextInt(4)), now + random.nextInt(9));
                if (snapshots.nextInt(storedOneIn) == 0) {
                    timers.storeThrough(Long.MAX_VALUE);
                }
                int taken = timers.fire(now, random.nextInt(4), (key, micros) -> {
                    fired.add(key + "@" + micros);
                    timers.cancel(new TextBuffer().append("k3"), micros);
                });
                fired.add("taken " + taken);
            }
            runs.add(fired);
        }
        assertThat(runs.get(0)).hasSizeGreaterThan(4500).isEqualTo(runs.get(1)).isEqualTo(runs.get(2));
    }
}
