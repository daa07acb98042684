package io.headrace.kit.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Secret;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.FileSystemException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * An outside system, whose client's failures become an {@link IOException} that names it, the cause and the fix.
 *
 * @param name what the operator knows it by, with its address and without secrets
 */
public record Remote(String name, Explainer explainer) {
    /** For one answer. An outage shows in the status after this long at most, times the client's own tries. */
    public static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** The cause and the fix when an answer has not come in time. */
    public static final String SILENT =
            "it does not answer. Check the address, and that the server is running and not stalled.";

    private static final int MAX_CAUSES = 20;

    /** Knows a client's own failures. */
    @FunctionalInterface
    public interface Explainer {
        /** The cause and the fix, in the same words each time, or null to go by what caused this failure. */
        @Nullable
        String explain(Throwable failure);
    }

    /** Work that gives nothing back. */
    @FunctionalInterface
    public interface Work {
        void run() throws Exception;
    }

    /** A failure that a plugin has put into words itself. */
    public static final class Trouble extends IOException {
        public Trouble(String causeAndFix) {
            super(causeAndFix);
        }
    }

    public void run(Work work) throws IOException {
        call(() -> {
            work.run();
            return true;
        });
    }

    /** Faults of a record, of the journal and of single files pass through as they are. */
    public <T extends @Nullable Object> T call(Callable<T> work) throws IOException {
        try {
            return work.call();
        } catch (RecordFault | HeadraceException | FileSystemException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException(name + ": " + explain(e), e);
        }
    }

    /** For a connection that is given up, so that nothing depends on how it ends. */
    public static void close(@Nullable AutoCloseable connection) {
        CloseHelper.quietClose(connection);
    }

    /** The failure and its causes, outermost first. The number is bounded, since causes can form a cycle. */
    public static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }

    /** The value of an HTTP {@code Authorization} header. */
    public static String basicLogin(String user, @Nullable Secret password) {
        String pair = user + ":" + (password == null ? "" : password.reveal());
        return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private String explain(Throwable failure) {
        List<Throwable> causes = causes(failure).toList();
        return Stream.<Explainer>of(explainer, Remote::explainCommon)
                .flatMap(each -> causes.stream().map(each::explain))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> innermost(causes) + ". Check the address, and that the server is running.");
    }

    private static @Nullable String explainCommon(Throwable failure) {
        if (failure instanceof Trouble) {
            return failure.getMessage();
        }
        if (failure instanceof TimeoutException || failure instanceof SocketTimeoutException) {
            return SILENT;
        }
        if (failure instanceof UnknownHostException || failure instanceof UnresolvedAddressException) {
            return "its host is unknown. Check the address.";
        }
        if (failure instanceof ConnectException || failure instanceof NoRouteToHostException) {
            return "it cannot be reached. Check the address, and that the server is running.";
        }
        if (failure instanceof SSLException
                && (failure.getCause() instanceof CertificateException
                        || (failure.getCause() == null
                                && String.valueOf(failure.getMessage()).contains("ertificate")))) {
            return "its certificate is not trusted: "
                    + innermost(List.of(failure)).replaceFirst(".*Exception: ", "")
                    + ". Name its authority in ca, and use a host name that the certificate has.";
        }
        if (failure instanceof SSLException
                && String.valueOf(failure.getMessage())
                        .matches("(?s).*(nrecognized|not an SSL|terminated the handshake).*")) {
            return "it does not answer in TLS. Check the address's scheme and port.";
        }
        return null;
    }

    private static String innermost(List<Throwable> causes) {
        return causes.stream()
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .reduce((outer, inner) -> inner)
                .orElse(causes.get(causes.size() - 1).getClass().getSimpleName())
                .strip()
                .replaceFirst("\\.$", "");
    }
}
