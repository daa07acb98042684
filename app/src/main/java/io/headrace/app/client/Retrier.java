package io.headrace.app.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headrace.kit.Backoff;
import io.headrace.kit.Io;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Durations;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a request until it gets an answer that repeating would not change, or patience runs out. */
public final class Retrier {
    private static final Logger LOG = LoggerFactory.getLogger(Retrier.class);
    private static final Set<Integer> PASSING = Set.of(408, 429, 500, 502, 503, 504, 507);
    private static final Backoff BACKOFF = Backoff.ofMillis(50, 1000);

    /** Patience ran out. Unlike after a refusal, the same send may succeed later. */
    public static final class GaveUp extends IOException {
        GaveUp(String message) {
            super(message);
        }
    }

    private final Duration untilFirstContact;
    private final Duration afterwards;
    private boolean contacted;

    /** A server that has never been reached is probably a wrong address, so it may get less patience. */
    public Retrier(Duration untilFirstContact, Duration afterwards) {
        this.untilFirstContact = untilFirstContact;
        this.afterwards = afterwards;
    }

    ServerEndpoint.ServerAnswer send(ServerEndpoint server, Io.Supplier<ServerEndpoint.ServerAnswer> request)
            throws IOException {
        long started = System.nanoTime();
        for (long retries = 0; ; retries++) {
            String trouble;
            boolean refused = false;
            try {
                ServerEndpoint.ServerAnswer answer = request.get();
                contacted = true;
                if (!PASSING.contains(answer.status())) {
                    return answer;
                }
                trouble = answer.problem();
                refused = true;
            } catch (ServerEndpoint.Distrust e) {
                throw e;
            } catch (IOException e) {
                contacted |= !(e instanceof ConnectException || e instanceof UnknownHostException);
                trouble = IoErrors.describe(e);
            }
            Duration patience = contacted ? afterwards : untilFirstContact;
            if (System.nanoTime() - started >= patience.toNanos()) {
                throw new GaveUp(
                        "gave up on %s after %s: %s.%s"
                                .formatted(
                                        server,
                                        NANOSECONDS.toSeconds(System.nanoTime() - started) + "s",
                                        trouble,
                                        refused
                                                ? ""
                                                : " Start the server with 'headrace run', or name its http listener with --url. For mutual TLS, give --cert."));
            }
            if (retries == 0) {
                LOG.warn("{}: {}. Retrying for up to {}.", server, trouble, Durations.format(patience));
            }
            LockSupport.parkNanos(BACKOFF.pause(retries).toNanos());
        }
    }
}
