package io.headrace.core.journal;

/** How much of a nearly full disk a commit may take. Later constants may take more. */
public enum Urgency {
    /** Its sender hears of a refusal, and can send it again. */
    ANSWERED,
    /** It has been read from a sender that would not send it again. */
    UNANSWERED,
    /** Records that a flow must journal to get on, after which retention may free room. */
    FLOW_RECORDS,
    /** A flow's position or state alone. */
    FLOW_STATE
}
