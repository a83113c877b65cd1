#include "model/cost/spending.h"

#include "base/terminal.h"
#include "store/token_usage.h"

#include <math.h>
#include <pthread.h>

/* Tokenisers differ, and a prompt may be written to a cache at a higher price. */
static const double INPUT_MARGIN = 2;

/* A server may add a prompt of its own. This is allowed for one, until a reply has shown its size.
 */
static const double UNSEEN_TOKENS = 8192;

/* A process runs one command. */
static struct {
    pthread_mutex_t lock;
    double spent, reserved, dearest;
    double excess; /* the most by which a reply's input has passed its estimate with the margin */
    size_t under_way;
    bool has_reply, has_guessed;
} account = {PTHREAD_MUTEX_INITIALIZER};

static bool is_limited(const endpoint *target) {
    return target->pacing->max_cost > 0;
}

bool spending_check(const endpoint *target, bool has_output, GError **error) {
    const struct endpoint_options *prices = &target->options;
    if (prices->cached_input_price > 0 && isnan(prices->input_price))
        return bad_input(error, "%scached-input-price needs %sinput-price, for the other input",
                         target->flag, target->flag);
    if (!is_limited(target) ||
        (!isnan(prices->input_price) && (!has_output || !isnan(prices->output_price))))
        return true;
    return bad_input(error,
                     "--max-cost needs the prices of %s; give %sinput-price%s%s%s, with 0 for what "
                     "is free",
                     prices->model ? prices->model : "the model", target->flag,
                     has_output ? " and " : "", has_output ? target->flag : "",
                     has_output ? "output-price" : "");
}

enum leave spending_reserve(const endpoint *target, enum route route, const json_t *body,
                            struct reservation *held) {
    const struct endpoint_options *prices = &target->options;
    if (!is_limited(target) || (route != ROUTE_MAIN && route != ROUTE_COMPLETION) ||
        cost_of((struct tokens){1, .output = 1}, prices) == 0)
        return LEAVE_GIVEN;
    double input = estimate_tokens(body);
    double output = output_limit(target, body) * fmax(json_number_value(json_at(body, "n")), 1);
    double least = cost_of((struct tokens){input}, prices);

    pthread_mutex_lock(&account.lock);
    double read = input * INPUT_MARGIN + (account.has_reply ? account.excess : UNSEEN_TOKENS);
    double most = cost_of((struct tokens){read, .output = fmax(output, 0)}, prices);
    double left = target->pacing->max_cost - account.spent - account.reserved;
    /* With no limit on the output, only a reply can tell what one costs. */
    if (isnan(output) && prices->output_price > 0)
        most = account.dearest > 0 ? most + 2 * account.dearest : target->pacing->max_cost;
    enum leave leave = most <= left                           ? LEAVE_GIVEN
                       : account.under_way                    ? LEAVE_LATER
                       : fmax(least, account.dearest) <= left ? LEAVE_GIVEN
                                                              : LEAVE_REFUSED;
    if (leave == LEAVE_GIVEN) {
        *held = (struct reservation){true, most, input, output};
        account.reserved += most;
        account.under_way++;
    }
    pthread_mutex_unlock(&account.lock);
    return leave;
}

void spending_settle(const endpoint *target, struct reservation *held, const json_t *reply) {
    if (!held->is_held)
        return;
    g_auto(arena) memory = {0};
    const json_t *reported = json_object_get(reply, "usage");
    g_autoptr(json_t) usage = value_to_json(
        reported ? token_usage_read(value_from_json(&memory, reported), &memory) : NULL);
    bool is_guess = reply && !json_object_size(usage);
    struct tokens used = tokens_of(usage);
    /* A reply holds more than its output, and log-probabilities far more. */
    if (is_guess)
        used = (struct tokens){held->input_tokens,
                               .output = fmin(estimate_tokens(reply), held->most_output_tokens)};
    double cost = cost_of(used, &target->options);

    pthread_mutex_lock(&account.lock);
    account.reserved = --account.under_way ? account.reserved - held->cost : 0;
    account.spent += cost;
    account.dearest = fmax(account.dearest, cost);
    account.excess = fmax(account.excess, used.input - held->input_tokens * INPUT_MARGIN);
    account.has_reply |= reply != NULL;
    if (is_guess && !account.has_guessed)
        warn("the server reports no tokens, so --max-cost goes by estimates");
    account.has_guessed |= is_guess;
    pthread_mutex_unlock(&account.lock);
    held->is_held = false;
}

char *spending_refusal(const endpoint *target) {
    pthread_mutex_lock(&account.lock);
    g_autofree char *spent = format_cost(account.spent);
    pthread_mutex_unlock(&account.lock);
    return g_strdup_printf("stopped after spending %s, since the next request could pass "
                           "--max-cost %g",
                           spent, target->pacing->max_cost);
}
