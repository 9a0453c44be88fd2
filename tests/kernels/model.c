/* The SLRU model: misses really read a file, and threads that evict each other's pages still read right. */
#include <pthread.h>
#include <stdio.h>

#include "base/random.h"
#include "model/backend.h"
#include "model/slru_pool.h"
#include "mvcc/slru.h"
#include "unit.h"

#define PAGES 12u
#define WORDS (SLRU_PAGE_BYTES / 4)

static uint32_t log_words[PAGES][WORDS];

static const uint8_t *origin(const void *log, uint32_t page)
{
    return page < PAGES ? (const uint8_t *)log + (size_t)page * SLRU_PAGE_BYTES : NULL;
}

static void open_pool(struct slru_pool *pool, int file)
{
    for (uint32_t page = 0; page < PAGES; page++)
        for (uint32_t i = 0; i < WORDS; i++)
            log_words[page][i] = page * WORDS + i;
    assert_true(slru_pool_open(pool, (struct slru_pool_spec){2, 2, PAGES + 1, origin, log_words, file, 0}));
}

static uint32_t first_word(struct slru_pool *pool, uint32_t page)
{
    uint32_t word = 0;

    assert_true(slru_pool_read(pool, page, 0, &word));
    return word;
}

UNIT_TEST(an_evicted_page_comes_back_from_the_file)
{
    FILE *file = tmpfile();
    struct slru_pool pool;
    uint32_t word;

    open_pool(&pool, fileno(file));
    for (uint32_t page = 0; page < PAGES; page++)
        assert_int_equal(first_word(&pool, page), page * WORDS);
    memset(log_words, 0xFF, sizeof log_words);
    for (uint32_t page = 0; page < PAGES; page++)
        assert_int_equal(first_word(&pool, page), page * WORDS);
    assert_false(slru_pool_read(&pool, PAGES, 0, &word));
    assert_false(pool.file_failed);
    slru_pool_close(&pool);
    fclose(file);
}

UNIT_TEST(the_least_recent_page_is_evicted_and_a_failed_file_is_noticed)
{
    struct slru_pool pool;

    open_pool(&pool, -1);
    first_word(&pool, 0);
    first_word(&pool, 2);
    first_word(&pool, 0);
    assert_false(pool.file_failed);
    first_word(&pool, 4);
    assert_true(pool.file_failed);
    log_words[0][0] = log_words[2][0] = 7;
    assert_int_equal(first_word(&pool, 0), 0);
    assert_int_equal(first_word(&pool, 2), 7);
    slru_pool_close(&pool);
}

static void *read_and_rewrite(void *pool)
{
    struct rng rng = {(uint64_t)pthread_self()};

    for (int i = 0; i < 3000; i++) {
        const uint32_t page = rng_below(&rng, PAGES), index = rng_below(&rng, WORDS);
        uint32_t word;

        if (i % 8 == 0)
            slru_pool_rewrite(pool, page, index);
        if (!slru_pool_read(pool, page, index, &word) || word != page * WORDS + index)
            return pool;
    }
    return NULL;
}

UNIT_TEST(threads_share_a_pool)
{
    FILE *file = tmpfile();
    struct slru_pool pool;
    pthread_t threads[4];

    open_pool(&pool, fileno(file));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_and_rewrite, &pool), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *wrong;

        pthread_join(threads[i], &wrong);
        assert_null(wrong);
    }
    slru_pool_close(&pool);
    fclose(file);
}

UNIT_TEST(each_log_has_its_own_number_of_buffers)
{
    const struct xact_logs logs = {0};
    const struct slru_buffers asked = {4, 1024};
    struct error err;
    struct model_cluster *banked = model_cluster_open(&logs, MODEL_POSTGRES_18, asked, &err);
    struct model_cluster *unbanked = model_cluster_open(&logs, MODEL_POSTGRES_15, asked, &err);

    assert_int_equal(model_cluster_buffers(banked).clog, 16);
    assert_int_equal(model_cluster_buffers(banked).subtrans, 1024);
    assert_int_equal(model_cluster_buffers(unbanked).clog, 4);
    assert_int_equal(model_cluster_buffers(unbanked).subtrans, 128);
    model_cluster_close(banked);
    model_cluster_close(unbanked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_evicted_page_comes_back_from_the_file),
        cmocka_unit_test(the_least_recent_page_is_evicted_and_a_failed_file_is_noticed),
        cmocka_unit_test(threads_share_a_pool),
        cmocka_unit_test(each_log_has_its_own_number_of_buffers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
