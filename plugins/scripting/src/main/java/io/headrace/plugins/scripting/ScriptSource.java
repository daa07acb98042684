package io.headrace.plugins.scripting;

import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.RetryLater;
import io.headrace.kit.config.Durations;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a source's script once, on a {@link Leash}, and watches that it shows signs of life. */
final class ScriptSource implements PollingType.Source {
    private static final Logger LOG = LoggerFactory.getLogger(ScriptSource.class);
    private static final Duration LOOK = Duration.ofMillis(250);

    /** How long a script has to notice {@code sdc.isStopped()} and store its last batch. */
    private static final Duration LAST_BATCH = Duration.ofSeconds(2);

    private static final Duration RETRY = Duration.ofSeconds(5);

    private final ScriptSourceType.Config config;
    private final String id;
    private final Leash leash;
    private final Future<?> script;
    private volatile @Nullable SourceSdc sdc;
    private boolean isOver;

    ScriptSource(Language language, ScriptSourceType.Config config, Inlet inlet) {
        this.config = config;
        this.id = inlet.id();
        this.leash = new Leash(inlet.id());
        this.script = leash.start(() -> {
            SourceSdc made = new SourceSdc(language, config, inlet);
            made.interpreter.bind("sdc", made);
            Runnable main = config.program().compile(made.interpreter);
            made.heardNanos = System.nanoTime();
            sdc = made;
            main.run();
            return true;
        });
    }

    @Override
    public boolean poll() throws IOException {
        try {
            if (hasEnded(LOOK)) {
                if (!isOver) {
                    LOG.info("Source '{}': its script has ended", id);
                }
                isOver = true;
                return false;
            }
            SourceSdc running = sdc;
            if (running != null
                    && System.nanoTime() - running.heardNanos > config.timeout().toNanos()) {
                running.close();
                throw new RetryLater(
                        "SCRIPT_TIMEOUT - The script gave no sign of life for " + Durations.format(config.timeout())
                                + ". " + leash.pull(script) + " Mend it, or raise timeout.",
                        RETRY);
            }
            return true;
        } catch (ScriptFault | IllegalArgumentException e) {
            throw new RetryLater("SCRIPTING_10 - " + e.getMessage(), RETRY);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public void close() {
        try {
            hasEnded(LAST_BATCH);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException alreadyReported) {
            // The poll that ended the source has told of it.
        } finally {
            Optional.ofNullable(sdc).ifPresent(SourceSdc::close);
            leash.close();
        }
    }

    private boolean hasEnded(Duration patience) throws InterruptedException {
        try {
            Leash.await(script, patience);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }
}
