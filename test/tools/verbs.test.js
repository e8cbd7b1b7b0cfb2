import assert from 'node:assert/strict'
import { test } from 'node:test'
import { commandsWrite, hasWritingVerb, isReadingName } from '../../dist/tools/verbs.js'

const names = (text) => text.split(/\s+/)
const wrongly = (judge, expected, text) => names(text).filter((name) => judge(name) !== expected)

test('a name that starts with a reading verb reads, in any case style and after a prefix', () => {
  const reads = `get getOrder GetOrder get_order get-order GET_ORDER listRefunds list_commits searchCode findUserByEmail
    fetchURL getHTMLPage read_file lookUpCustomer getDataSet get_pull_request getTermsAndConditions listDeletedFiles
    getNameAndAddress searchAndList github_list_issues github_search_code mcp__github__get_commit crm.getContact
    issues/list users.get web_search billing_getRefund google_drive_read_file countOrders`
  assert.deepEqual(wrongly(isReadingName, true, reads), [])
})

test('any doubt makes a write', () => {
  const writes = `getOrCreate get_or_create_user findAndReplace findOneAndUpdate fetchAndStore search_and_shred listAdd
    getOrderAndRefund get_lock_then_release list_remove_item listItemForSale getaway listen readjust finder pay
    mark_read mark_as_read messages_read clear_search_history mailing_list_optin mailing_list_subscribe todo_list
    shopping_list_move_items wishListItems saved_search_run start_search page_view stock_count email_list_members
    github_create_issue checkOut query run_query sql 注文 _`
  assert.deepEqual(wrongly(isReadingName, false, writes), [])
})

test('a writing verb is told from a noun that is spelled like one', () => {
  const writing = `auth.revoke auth_revoke deleteItem items/delete logoutUser log_out signOut unsubscribe refundOrder
    order.refund setTopic mark_read getOrCreate vm-start`
  assert.deepEqual(wrongly(hasWritingVerb, true, writing), [])
  const others = `getRefund repos/get-commit order orders report order_details issues/list-comments deletedItems
    settings address updates commit actions/get-workflow-run users.info audit_log`
  assert.deepEqual(wrongly(hasWritingVerb, false, others), [])
})

test('the name of a GET commands a write only by the verb of its last part', () => {
  const commanding = `auth_revoke auth.revoke deleteList Users_Delete deleteSessionUsingGET getOrCreateCart refundOrder
    vm.start chat_delete_message`
  assert.deepEqual(wrongly(commandsWrite, true, commanding), [])
  const others = `getPayRun PurchaseOrders_QueryItem UpdateGroups_Get Place_Search run.services.list archive report
    repos/download-zipball-archive getEditIssueMeta canDelete`
  assert.deepEqual(wrongly(commandsWrite, false, others), [])
})
