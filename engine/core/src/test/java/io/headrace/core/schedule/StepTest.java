package io.headrace.core.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class StepTest {
    private final Queue<Runnable> queued = new ArrayDeque<>();
    private final List<String> turns = new ArrayList<>();
    private Step step;

    @Test
    void manyWakesBeforeATurnGiveOneTurn() {
        step = new Step(queued::add, () -> turn("a", Step.WHEN_WOKEN));

        step.wake();
        step.wake();
        runQueued();

        assertThat(turns).containsExactly("a");
    }

    @Test
    void aWakeDuringATurnGivesAnotherAfterIt() {
        step = new Step(queued::add, () -> {
            if (turns.isEmpty()) {
                step.wake();
                assertThat(queued).isEmpty();
            }
            return turn("a", Step.WHEN_WOKEN);
        });

        step.wake();
        runQueued();

        assertThat(turns).containsExactly("a", "a");
    }

    @Test
    void aBusyStepLetsTheOthersGoFirst() {
        new Step(queued::add, () -> turn("busy", turns.size() < 2 ? Step.AT_ONCE : Step.WHEN_WOKEN)).wake();
        new Step(queued::add, () -> turn("other", Step.WHEN_WOKEN)).wake();

        runQueued();

        assertThat(turns).containsExactly("busy", "other", "busy");
    }

    @Test
    void aStepThatAsksForAPauseGetsItsTurnsUnaided() throws InterruptedException {
        CountDownLatch left = new CountDownLatch(3);
        try (StepPool pool = new StepPool("test", 1)) {
            new Step(pool, () -> {
                        left.countDown();
                        return left.getCount() == 0 ? Step.WHEN_WOKEN : MILLISECONDS.toNanos(1);
                    })
                    .wake();

            assertThat(left.await(60, SECONDS)).isTrue();
        }
    }

    @Test
    void tasksThatBlockLeaveThePoolItsWidth() throws Exception {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        try (StepPool pool = new StepPool("test", 2)) {
            for (int i = 0; i < 4; i++) {
                pool.execute(gate::join);
            }

            assertThat(CompletableFuture.supplyAsync(() -> "ran", pool).get(60, SECONDS))
                    .isEqualTo("ran");
        } finally {
            gate.complete(null);
        }
    }

    private long turn(String name, long pauseNanos) {
        turns.add(name);
        return pauseNanos;
    }

    private void runQueued() {
        while (!queued.isEmpty()) {
            queued.remove().run();
        }
    }
}
