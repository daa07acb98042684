package io.headrace.plugins.salesforce;

import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.ServerUrl;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A Salesforce org, and how to log in to it. */
public record Org(
        @Setting(doc = "Where to log in, such as https://example.my.salesforce.com.")
        ServerUrl url,

        @Setting(doc = "The consumer key of the org's connected app or external client app.")
        String clientId,

        @Setting(doc = "The app's consumer secret. Alone, it selects OAuth's client credentials flow.", optional = true)
        @Nullable
        Secret clientSecret,

        @Setting(doc = "A refresh token, which selects OAuth's refresh token flow.", optional = true) @Nullable
        Secret refreshToken,

        @Setting(
                doc = "A PEM file with the RSA key of the app's certificate, which selects OAuth's JWT bearer flow.",
                optional = true)
        @Nullable
        Path privateKey,

        @Setting(doc = "With privateKey: the user to log in as.", optional = true) @Nullable
        String user,

        @Setting(doc = "The version of Salesforce's API.", fallback = "62.0")
        String apiVersion,

        @Setting(doc = Authorities.DOC, optional = true) @Nullable
        Path ca)
        implements Inlined {
    public Org {
        requireEncrypted("url", url);
        if ((privateKey == null) == (clientSecret == null && refreshToken == null)) {
            throw new IllegalArgumentException(
                    "say how to log in: with clientSecret, with refreshToken and any clientSecret, or with only privateKey and user.");
        }
        if ((privateKey == null) != (user == null)) {
            throw new IllegalArgumentException("privateKey and user belong together. Set both, or neither.");
        }
        if (!apiVersion.matches("\\d{2,3}\\.0")) {
            throw new IllegalArgumentException(
                    "apiVersion: " + Names.quote(apiVersion) + " is not a version. Write it like 62.0.");
        }
    }

    /** Throws an {@link IllegalArgumentException} if a file that the settings name is unfit. */
    void verifyFiles() {
        Authorities.read(ca);
        if (privateKey != null) {
            JwtAssertion.readKey(privateKey);
        }
    }

    static void requireEncrypted(String key, ServerUrl url) {
        if (!url.is("https") && !isPlainLoopback(url)) {
            throw new IllegalArgumentException(
                    key + ": " + url + " would carry credentials unencrypted. Start it with https://.");
        }
    }

    /** Whether the URL is that of a tunnel or a test server on this machine. */
    static boolean isPlainLoopback(ServerUrl url) {
        return url.is("http") && url.host().matches("localhost|::1|127(\\.\\d{1,3}){3}");
    }
}
