package io.headrace.app.cli;

import static java.util.Objects.requireNonNullElse;

import io.headrace.app.client.Credentials;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Secret;
import io.headrace.ingest.access.Pem;
import io.headrace.kit.format.Utf8Input;
import io.headrace.server.AdminFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The token and certificates with which a command reaches a server. */
final class AccessOptions {
    private static final String VARIABLE = "HEADRACE_TOKEN";

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file that holds the token. Default: the variable " + VARIABLE + ".")
    private @Nullable Path tokenFile;

    @Option(
            names = "--cacert",
            paramLabel = "FILE",
            description = "PEM authorities to trust for https, instead of the system's.")
    private @Nullable Path authorities;

    @Option(names = "--cert", paramLabel = "FILE", description = "A PEM client certificate, for mutual TLS.")
    private @Nullable Path certificate;

    @Option(names = "--cert-key", paramLabel = "FILE", description = "Its PEM key, unless that is in the same file.")
    private @Nullable Path key;

    Credentials credentials() throws IOException {
        return credentials(token(), () -> authorities == null ? List.of() : Pem.certificates(authorities), false);
    }

    /** For a server that has said in its data folder how to reach it. */
    Credentials credentials(AdminFile server) {
        return credentials(server.token(), server::certificates, true);
    }

    private Credentials credentials(@Nullable Secret token, Supplier<List<X509Certificate>> trusted, boolean pinned) {
        try {
            return Credentials.of(
                    token,
                    trusted.get(),
                    pinned,
                    certificate == null ? null : Pem.identity(certificate, requireNonNullElse(key, certificate), null));
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.BAD_PARAMETER, String.valueOf(e.getMessage()));
        }
    }

    private @Nullable Secret token() throws IOException {
        if (tokenFile != null
                && !Files.exists(tokenFile)) { // Its name is not repeated, since it may be the token itself.
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, "--token-file names no file. Give the path of one that holds the token.");
        }
        String text = (tokenFile == null
                        ? requireNonNullElse(System.getenv(VARIABLE), "").replace("\uFEFF", "")
                        : Utf8Input.readString(tokenFile))
                .strip();
        if (!text.matches(tokenFile == null ? "[!-~]*" : "[!-~]+")) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    (tokenFile == null ? VARIABLE : tokenFile) + " must hold the token and nothing else, on one line.");
        }
        return text.isEmpty() ? null : Secret.parse(text);
    }
}
