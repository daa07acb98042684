package io.headrace.app.client;

import io.headrace.engine.config.Secret;
import io.headrace.ingest.access.Pem;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.net.HttpURLConnection;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** What a command shows a server, and whom it trusts. A mistake in the files is an {@link IllegalArgumentException}. */
public record Credentials(@Nullable Secret token, @Nullable SSLSocketFactory sockets, boolean pinned) {
    public static final Credentials NONE = new Credentials(null, null, false);

    /**
     * Sets TLS up only if there are authorities or an identity.
     *
     * @param authorities what to trust instead of the system's authorities
     * @param pinned whether that is the server's own certificate, which then needs no matching name
     */
    public static Credentials of(
            @Nullable Secret token,
            List<X509Certificate> authorities,
            boolean pinned,
            Pem.@Nullable Identity identity) {
        if (authorities.isEmpty() && identity == null) {
            return new Credentials(token, null, false);
        }
        SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        if (!authorities.isEmpty()) {
            builder.trustManager(authorities);
        }
        if (identity != null) {
            builder.keyManager(identity.key(), identity.chain());
        }
        try {
            return new Credentials(
                    token, ((JdkSslContext) builder.build()).context().getSocketFactory(), pinned);
        } catch (SSLException e) {
            throw new IllegalArgumentException("the certificates cannot be used: " + e.getCause(), e);
        }
    }

    void applyTo(HttpURLConnection connection) {
        if (token != null) {
            connection.setRequestProperty("Authorization", "Bearer " + token.reveal());
        }
        if (sockets != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(sockets);
            if (pinned) {
                secure.setHostnameVerifier((name, session) -> session.isValid());
            }
        }
    }
}
