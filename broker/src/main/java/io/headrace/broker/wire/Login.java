package io.headrace.broker.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Secret;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.Grant;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One connection's SASL/PLAIN exchange, in which the password is a token and the user's name is ignored. */
final class Login {
    private static final String PLAIN = "PLAIN";

    /** A client that has not logged in is refused each request by the protocol's own error, which tells it more than a closed socket. */
    private static final Grant NOTHING = new Grant(Set.of(), List.of());

    private final SourceContext source;
    private @Nullable Secret token;
    private boolean awaitsBareToken;

    Login(SourceContext source) {
        this.source = source;
    }

    boolean isStranger() {
        return token == null && source.tokens().areRequired();
    }

    /** Whether the next frame is the SASL message alone, as it is after version 0 of the handshake. */
    boolean awaitsBareToken() {
        return awaitsBareToken;
    }

    /** Looks the token up anew, so that it throws {@code UNAUTHORIZED} once a reload has removed the token. */
    Grant grant() {
        return isStranger() ? NOTHING : source.tokens().grant(token == null ? "" : token.reveal());
    }

    SaslHandshakeResponseData shakeHands(SaslHandshakeRequestData request, short version) {
        boolean isPlain = request.mechanism().equals(PLAIN);
        awaitsBareToken = isPlain && version == 0;
        return new SaslHandshakeResponseData()
                .setMechanisms(List.of(PLAIN))
                .setErrorCode((isPlain ? Errors.NONE : Errors.UNSUPPORTED_SASL_MECHANISM).code());
    }

    /** The message is an identity to act as, a user's name and a password, with NUL between them. */
    SaslAuthenticateResponseData authenticate(byte[] message) {
        awaitsBareToken = false;
        String[] parts = new String(message, UTF_8).split("\0", 3);
        String password = parts.length == 3 ? parts[2].strip() : "";
        try {
            source.tokens().grant(password);
            token = Secret.parse(password);
            return new SaslAuthenticateResponseData().setErrorMessage(null);
        } catch (HeadraceException refusal) {
            source.countRefusal(refusal.code());
            return new SaslAuthenticateResponseData()
                    .setErrorCode(Errors.SASL_AUTHENTICATION_FAILED.code())
                    .setErrorMessage(
                            "The password is not one of this server's tokens. Give a token's secret as the password, with any user name.");
        }
    }
}
