/* The balancers of lama-vrun. */
#include "tests/unit/support.h"

#include "comm/vrun/balance/balance.h"

enum {
    MOST_TRIAL_RANKS = 64
};

static const double equal_speeds[] = {1, 1, 1, 1, 1, 1, 1, 1};

/* A digit for each rank: its work, and its home. Each is in place until the next call. */
static struct balance make_balance(const char *works, const char *homes, unsigned process_count)
{
    static struct balance_rank ranks[MOST_TRIAL_RANKS];
    struct balance balance = {ranks, (unsigned)strlen(works), equal_speeds, process_count, NULL, 0};

    for (unsigned rank = 0; rank < balance.rank_count; rank++)
        ranks[rank] =
            (struct balance_rank){works[rank] - '0', (unsigned)(homes[rank] - '0'), false};
    return balance;
}

static const char *choose(const struct balance *balance, enum balancer balancer)
{
    static char digits[MOST_TRIAL_RANKS + 1];
    unsigned homes[MOST_TRIAL_RANKS];

    assert_true(balance_choose(balance, balancer, homes));
    for (unsigned rank = 0; rank < balance->rank_count; rank++)
        digits[rank] = (char)('0' + homes[rank]);
    digits[balance->rank_count] = '\0';
    return digits;
}

static unsigned count_digit(const char *digits, char digit)
{
    unsigned count = 0;

    for (; *digits; digits++)
        count += *digits == digit;
    return count;
}

static double find_longest_time(const struct balance *balance, const char *homes)
{
    double times[ARRAY_LENGTH(equal_speeds)] = {0};
    double longest = 0;

    for (unsigned rank = 0; rank < balance->rank_count; rank++) {
        int home = homes[rank] - '0';

        times[home] += balance->ranks[rank].work / balance->speeds[home];
        longest = times[home] > longest ? times[home] : longest;
    }
    return longest;
}

TEST(refine_moves_the_one_rank_that_evens_the_load)
{
    struct balance balance = make_balance("1531121", "0000111", 2);

    assert_string_equal(choose(&balance, BALANCER_REFINE), "0010111");
}

TEST(greedy_places_the_heaviest_first)
{
    struct balance balance = make_balance("12345", "00000", 3);

    assert_string_equal(choose(&balance, BALANCER_GREEDY), "12210");
}

TEST(nothing_moves_for_no_gain)
{
    for (enum balancer balancer = BALANCER_REFINE; balancer <= BALANCER_TRAFFIC; balancer++) {
        struct balance balance = make_balance("000000", "000001", 2);

        assert_string_equal(choose(&balance, balancer), "000001");
        balance = make_balance("9111", "0111", 2);
        assert_string_equal(choose(&balance, balancer), "0111");
        balance = make_balance("1111", "1100", 2);
        balance.ranks[0].work = 1.05;
        assert_string_equal(choose(&balance, balancer), "1100");
    }
}

TEST(a_faster_process_gets_more)
{
    for (enum balancer balancer = BALANCER_REFINE; balancer <= BALANCER_TRAFFIC; balancer++) {
        struct balance balance = make_balance("11111111", "00001111", 2);

        balance.speeds = (const double[]){0.5, 1.5};
        assert_int_equal(count_digit(choose(&balance, balancer), '1'), 6);
    }
}

TEST(a_ring_that_is_dealt_out_is_cut_into_arcs)
{
    struct balance balance = make_balance("1111111111111111", "0123012301230123", 4);
    struct balance_edge edges[16];
    unsigned cuts = 0;

    for (unsigned rank = 0; rank < 16; rank++)
        edges[rank] = (struct balance_edge){{rank, (rank + 1) % 16}, 1000};
    balance.edges = edges;
    balance.edge_count = 16;

    const char *homes = choose(&balance, BALANCER_TRAFFIC);
    for (unsigned rank = 0; rank < 16; rank++)
        cuts += homes[rank] != homes[(rank + 1) % 16];
    assert_true(find_longest_time(&balance, homes) == 4);
    assert_int_equal(cuts, 4);
}

static unsigned generator = 1;

static unsigned below(unsigned bound)
{
    return (unsigned)rand_r(&generator) % bound;
}

static void check_trial(const struct balance *balance, const char *old_homes)
{
    for (enum balancer balancer = BALANCER_REFINE; balancer <= BALANCER_NONE; balancer++) {
        const char *homes = choose(balance, balancer);
        double slack = balancer == BALANCER_TRAFFIC ? 1.07 : 1;

        for (unsigned rank = 0; rank < balance->rank_count; rank++) {
            assert_in_range(homes[rank] - '0', 0, balance->process_count - 1);
            assert_true(!balance->ranks[rank].is_pinned || homes[rank] == old_homes[rank]);
        }
        assert_true(balancer == BALANCER_ROTATE ||
                    find_longest_time(balance, homes) <=
                        slack * find_longest_time(balance, old_homes));
    }
}

TEST(every_rank_has_a_home_and_a_pinned_one_its_own_and_none_waits_longer)
{
    for (int trial = 0; trial < 3000; trial++) {
        unsigned rank_count = 1 + below(MOST_TRIAL_RANKS);
        unsigned process_count = 1 + below(ARRAY_LENGTH(equal_speeds));
        char works[MOST_TRIAL_RANKS + 1] = "";
        char homes[MOST_TRIAL_RANKS + 1] = "";
        struct balance_edge edges[MOST_TRIAL_RANKS];

        for (unsigned rank = 0; rank < rank_count; rank++) {
            works[rank] = (char)('0' + below(10));
            homes[rank] = (char)('0' + below(process_count));
            edges[rank] = (struct balance_edge){{below(rank_count), below(rank_count)}, below(9)};
        }

        struct balance balance = make_balance(works, homes, process_count);
        balance.edges = edges;
        balance.edge_count = below(rank_count + 1);
        for (unsigned rank = 0; rank < rank_count; rank++)
            balance.ranks[rank].is_pinned = below(5) == 0;
        check_trial(&balance, homes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refine_moves_the_one_rank_that_evens_the_load),
        cmocka_unit_test(greedy_places_the_heaviest_first),
        cmocka_unit_test(nothing_moves_for_no_gain),
        cmocka_unit_test(a_faster_process_gets_more),
        cmocka_unit_test(a_ring_that_is_dealt_out_is_cut_into_arcs),
        cmocka_unit_test(every_rank_has_a_home_and_a_pinned_one_its_own_and_none_waits_longer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
