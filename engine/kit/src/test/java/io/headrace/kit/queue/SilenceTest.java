package io.headrace.kit.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class SilenceTest {
    private long nanos;
    private int questions;
    private Callable<Boolean> answer = () -> false;
    private final Silence silence = new Silence(
            new Remote("The broker", failure -> null),
            () -> {
                questions++;
                return answer.call();
            },
            () -> nanos);

    @Test
    void theEndComesOnlyAfterAnAnswerAndOneMoreLook() throws IOException {
        assertThat(isEndAfter(Silence.QUIET.minusNanos(1))).isFalse();
        assertThat(questions).isZero();
        assertThat(isEndAfter(Duration.ofNanos(1))).isFalse();
        assertThat(questions).isOne();
        assertThat(silence.isEnd()).isTrue();
    }

    @Test
    void aMessageThatCameWithTheAnswerVoidsIt() throws IOException {
        isEndAfter(Silence.QUIET);
        silence.onMessage();
        assertThat(silence.isEnd()).isFalse();
        assertThat(isEndAfter(Silence.QUIET)).isFalse();
        assertThat(questions).isEqualTo(2);
    }

    @Test
    void aSourceThatServesOnAsksRarelyAndFailsWithoutAnAnswer() throws IOException {
        isEndAfter(Silence.QUIET);
        assertThat(silence.isEnd()).isTrue();
        silence.onMessage();
        isEndAfter(Silence.IDLE.minusNanos(1));
        assertThat(questions).isOne();

        answer = () -> {
            throw new TimeoutException();
        };
        assertThatIOException()
                .isThrownBy(() -> isEndAfter(Duration.ofNanos(1)))
                .withMessage("The broker: " + Remote.SILENT);
    }

    @Test
    void aBrokerThatKeepsItsMessagesBackIsAnObstacleUntilItDelivers() throws IOException {
        answer = () -> true;
        isEndAfter(Silence.QUIET);
        assertThat(isEndAfter(Remote.TIMEOUT.minusNanos(1))).isFalse();
        assertThat(silence.obstacle()).isEmpty();
        assertThat(isEndAfter(Duration.ofNanos(1))).isFalse();
        assertThat(silence.obstacle()).startsWith("The broker: it has messages waiting");
        silence.onMessage();
        assertThat(silence.obstacle()).isEmpty();
    }

    private boolean isEndAfter(Duration time) throws IOException {
        nanos += time.toNanos();
        return silence.isEnd();
    }
}
