package io.headrace.kit.remote;

import io.headrace.engine.config.Written;
import io.headrace.kit.config.StandIn;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** A server's address. It holds no credentials, so it can be shown. */
@StandIn(before = "https://")
public record ServerUrl(URI uri) implements Written {
    public static ServerUrl parse(String text) {
        if (text.matches("(?s)[^/]*(//)?[^/]*@.*") || text.contains("?")) {
            throw new IllegalArgumentException("it holds a user, a password or a query. Give those in their own keys.");
        }
        try {
            URI uri = new URI(text);
            if (uri.getScheme() == null || uri.getRawAuthority() == null) {
                throw new URISyntaxException(text, "no scheme or host");
            }
            return new ServerUrl(uri);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("it is not a URL. Write it like scheme://host:port.", e);
        }
    }

    /** Throws an {@link IllegalArgumentException} unless it has one of these schemes. */
    public void requireScheme(String key, String... schemes) {
        if (!List.of(schemes).contains(uri.getScheme())) {
            throw new IllegalArgumentException(
                    key + ": " + this + " must start with " + String.join(":// or ", schemes) + "://.");
        }
    }

    public boolean is(String scheme) {
        return uri.getScheme().equals(scheme);
    }

    /** By the text, since {@link URI} finds no host in a name that has an underscore. */
    public String host() {
        return uri.getRawAuthority().replaceFirst(":\\d*$", "").replaceAll("[\\[\\]]", "");
    }

    public int portOr(int usual) {
        String authority = uri.getRawAuthority();
        return authority.matches(".*:\\d{1,5}")
                ? Integer.parseInt(authority.substring(authority.lastIndexOf(':') + 1))
                : usual;
    }

    @Override
    public String toString() {
        return uri.toString();
    }
}
